"""Which preambles are shared widely enough. Only the source decides, so every build agrees."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from crossdock.toolchains.precompiled_headers.reading import Preamble, preambles

FOLDER = "precompiled"  # in the toolchain's folder; it mirrors the source's folders
_SUFFIXES = (".cpp", ".cc", ".cxx")
# Precompiling costs nearly two parses, and the folder's other files wait for it.
_FEWEST_FILES = 5


def write_shared_headers(source: Path, names: Iterable[str], tree: Path) -> None:
    """Write a header for each preamble shared among `names`, which are paths in `source`."""
    folders = defaultdict(list)
    for name in names:
        if name.endswith(_SUFFIXES):
            folders[name.rpartition("/")[0]].append(source / name)
    for folder, paths in folders.items():
        for preamble in _shared(paths) if len(paths) >= _FEWEST_FILES else ():
            header = (
                tree
                / "toolchain"
                / FOLDER
                / (source / folder).relative_to(tree / "source")
                / preamble.file_name
            )
            header.parent.mkdir(parents=True, exist_ok=True)
            lines = (_include(name, source / folder) for name in preamble.headers)
            header.write_bytes(os.fsencode("".join(lines)))


def _shared(paths: list[Path]) -> Iterator[Preamble]:
    users = defaultdict(set)
    for path in filter(Path.is_file, paths):
        for preamble in preambles(path):
            users[preamble.headers].add(path)
    served: set[Path] = set()
    for headers in sorted(users, key=len, reverse=True):
        if len(users[headers] - served) >= _FEWEST_FILES:
            served |= users[headers]
            yield Preamble(headers, ())


def _include(name: str, folder: Path) -> str:
    if name.startswith(("<", '"/')):
        return f"#include {name}\n"
    # A quoted name is first looked for next to the source, where a build may yet generate it.
    near = f'"{folder}/{name[1:]}'
    return f"#if __has_include({near})\n#include {near}\n#else\n#include {name}\n#endif\n"
