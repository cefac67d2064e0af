"""Releases popular packages from their latest sdists, with `init` and no edit, as one table."""

import argparse
import re
import shutil
import sys
import tempfile
import time
import zipfile
from collections.abc import Iterable
from pathlib import Path

from packaging.tags import Tag
from packaging.utils import parse_wheel_filename
from unearth import PackageFinder

from crossdock.manifest import Manifest, TargetResult
from crossdock.support import activity, files, process
from crossdock.support.environment import NETWORK

PACKAGES = """
markupsafe simplejson wrapt regex psutil greenlet coverage multidict lz4 xxhash brotli zstandard
websockets kiwisolver yarl msgpack PyYAML cytoolz httptools uvloop cffi argon2-cffi-bindings
charset-normalizer bottleneck contourpy deflate rapidfuzz
"""
ROWS = ("linux-arm64", "linux-riscv64")
FOLDER = Path(tempfile.gettempdir(), "crossdock-packages")  # outside any git repository
_MOST_FAILURES = 2
_GLIBC = re.compile(r"manylinux_2_(\d+)_|manylinux(2014)_")


def fetch(name: str, folder: Path = FOLDER) -> tuple[Path, str]:
    finder = PackageFinder(no_binary=[":all:"], ignore_compatibility=True)
    if not (package := finder.find_best_match(name, allow_prereleases=False).best):
        raise SystemExit(f"the index has no sdist of {name}")
    shutil.rmtree(folder / name, ignore_errors=True)
    finder.download_and_unpack(package.link, folder / name)
    return folder / name, str(package.version)


def release(source: Path, options: list[str]) -> tuple[Path, dict[str, TargetResult]]:
    for command in (["init"], ["release", "--only", ",".join(ROWS), *options]):
        words = [sys.executable, "-m", "crossdock", *command]
        passed = (*NETWORK, "UV_*", "CROSSDOCK_*", "PYTHONPATH")
        process.run(words, cwd=source, inherit=passed, check=False)
    path = next(source.glob("dist/*/manifest.json"), None)
    return (path.parent, Manifest.load(path.parent).targets) if path else (source, {})


def outcome(row: TargetResult | None) -> str:
    if not row or row.status != "built":
        ran = row and row.files and any(check.loaded for check in row.checks)
        return "**tests fail**" if ran else "**fails**"
    return "runs" if row.verified != "not-run" else f"runs, but for {len(row.never_run())} binaries"


def compared(name: str, version: str, ours: Path) -> str:
    """With the arm64 wheel that the project published for the same Python."""
    [own] = {tag.abi for tag in parse_wheel_filename(ours.name)[3]}
    finder = PackageFinder(only_binary=[":all:"], ignore_compatibility=True)
    matches = finder.find_matches(f"{name}=={version}")
    published = (
        (package.link, tags)
        for package in matches
        if (tags := parse_wheel_filename(package.link.filename)[3])
        if any(tag.abi == own and re.match("manylinux.*aarch64", tag.platform) for tag in tags)
    )
    if not (found := next(published, None)):
        return "none published"
    folder = files.fresh_folder(FOLDER / "published")
    path = finder.download_and_unpack(found[0], folder, download_dir=folder)
    differing = _modules(ours) ^ _modules(path)
    glibc = _glibc(parse_wheel_filename(ours.name)[3]), _glibc(found[1])
    modules = f"**differs in {', '.join(sorted(differing))}**" if differing else "same modules"
    return f"{modules}; glibc 2.{glibc[0]} {'≤' if glibc[0] <= glibc[1] else '**>**'} 2.{glibc[1]}"


def _modules(wheel: Path) -> set[str]:
    names = (name for name in zipfile.ZipFile(wheel).namelist() if ".libs/" not in name)
    # mypyc names its shared module by a hash.
    return {re.sub(r"\w+(?=__mypyc)|\..*", "", name) for name in names if name.endswith(".so")}


def _glibc(tags: Iterable[Tag]) -> int:
    return min(int(found[1] or 17) for tag in tags if (found := _GLIBC.match(tag.platform)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--packages", nargs="+", default=PACKAGES.split())
    options, for_release = parser.parse_known_args()
    print(
        f"| Package | {' | '.join(ROWS)} | Own tests | Against its published arm64 wheel | Time |"
    )
    print("|---" * 6 + "|")
    failures = 0
    for name in options.packages:
        (source, version), started = fetch(name), time.monotonic()
        with activity.reporting(print, FOLDER / f"{name}.log"):
            folder, rows = release(source, for_release)
        seconds, results = time.monotonic() - started, [outcome(rows.get(row)) for row in ROWS]
        failures += any("**" in result for result in results)
        matrix = source / "matrix.yaml"
        has_tests = matrix.exists() and re.search(r"^ *wheel:", matrix.read_text(), re.MULTILINE)
        wheel = min(folder.glob("*aarch64.whl"), default=None)
        cells = [
            *results,
            "yes" if has_tests else "no",
            compared(name, version, wheel) if wheel else "",
        ]
        print(f"| {name} {version} | {' | '.join(cells)} | {seconds:.0f} s |", flush=True)
    print(f"\n{len(options.packages) - failures} of {len(options.packages)} released")
    sys.exit(failures > _MOST_FAILURES)


if __name__ == "__main__":
    main()
