"""The published sdists that the matrices in examples/ are written for."""

import argparse
import re
import shutil
from pathlib import Path

from unearth import PackageFinder

from crossdock import cli
from crossdock.support import files
from crossdock.support.cache import store

EXAMPLES = Path(__file__).parents[1] / "examples"
_PINNED = re.compile(r"For the sdist (\S+==\S+)\.$", re.MULTILINE)


def requirements() -> dict[str, str]:
    """Each example's folder name, and the sdist that its matrix names."""
    matrices = sorted(EXAMPLES.glob("*/matrix.yaml"))
    return {m.parent.name: found[1] for m in matrices if (found := _PINNED.search(m.read_text()))}


def unpack(example: str, folder: Path) -> Path:
    """Put the untouched sdist in `folder`, with the example's matrix next to it."""
    copy(requirements()[example], folder)
    shutil.copy(EXAMPLES / example / "matrix.yaml", folder)
    return folder


def copy(requirement: str, folder: Path) -> Path:
    def download(entry: Path) -> None:
        finder = PackageFinder(no_binary=[":all:"], ignore_compatibility=True)
        if not (package := finder.find_best_match(requirement).best):
            raise SystemExit(f"the index has no sdist for {requirement}")
        finder.download_and_unpack(package.link, entry / "source")

    cached = store.provide(f"sdist-{requirement.replace('==', '-')}", requirement, download)
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(cached / "source", folder, symlinks=True)
    files.set_writable(folder, True)
    return folder


def main() -> None:
    parser = argparse.ArgumentParser(description="Release each sdist in build/examples/.")
    parser.add_argument("--examples", nargs="+", choices=requirements(), default=requirements())
    options, for_release = parser.parse_known_args()
    failed = []
    for name in options.examples:
        folder = unpack(name, EXAMPLES.parent / "build/examples" / name)
        status = cli.invoke(["release", "--matrix", str(folder / "matrix.yaml"), *for_release])
        if status == cli.INTERRUPTED:
            raise SystemExit(status)
        if status:
            failed.append(name)
    if failed:
        raise SystemExit(f"failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
