"""Which openings are shared widely enough. Only the source decides, so every build agrees."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from crossdock.toolchains.precompiled_headers.reading import Opening, openings

FOLDER = "openings"  # in the toolchain's folder; it mirrors the source's folders
_SUFFIXES = (".cpp", ".cc", ".cxx")
# Precompiling costs nearly two parses, and the folder's other files wait for it.
_FEWEST_FILES = 5


def write_shared_openings(source: Path, names: Iterable[str], toolchain: Path) -> None:
    """Write a header for each opening that is shared among `names`, which are paths in `source`."""
    folders = defaultdict(list)
    for name in names:
        if name.endswith(_SUFFIXES):
            folders[name.rpartition("/")[0]].append(source / name)
    for folder, paths in folders.items():
        for opening in _shared(paths) if len(paths) >= _FEWEST_FILES else ():
            header = toolchain / FOLDER / folder / opening.file_name
            header.parent.mkdir(parents=True, exist_ok=True)
            lines = (_include(name, source / folder) for name in opening.headers)
            header.write_bytes(os.fsencode("".join(lines)))
            # It is written for every build, and Ninja must not take that for a change.
            os.utime(header, (1, 1))


def discard_precompiled(toolchain: Path) -> None:
    """They take tens of megabytes each, and the next build could not trust them."""
    for path in (toolchain / FOLDER).rglob("*.pch"):
        path.unlink()


def _shared(paths: list[Path]) -> Iterator[Opening]:
    users = defaultdict(set)
    for path in filter(Path.is_file, paths):
        for opening in openings(path):
            users[opening.headers].add(path)
    served: set[Path] = set()
    for headers in sorted(users, key=len, reverse=True):
        if len(users[headers] - served) >= _FEWEST_FILES:
            served |= users[headers]
            yield Opening(headers, ())


def _include(name: str, folder: Path) -> str:
    if name.startswith(("<", '"/')):
        return f"#include {name}\n"
    # A quoted name is first looked for next to the source, where a build may yet generate it.
    near = f'"{folder}/{name[1:]}'
    return f"#if __has_include({near})\n#include {near}\n#else\n#include {name}\n#endif\n"
