"""Checks on any unpacked artifact: links, modes, licence, build paths, and each binary."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from crossdock.build.licence import is_licence
from crossdock.formats.binary import Binary
from crossdock.support import files
from crossdock.systems.base import System


def findings(
    tree: Path, binaries: Sequence[Binary], system: System, build_paths: Sequence[Path]
) -> Iterator[str]:
    programs = {binary.path for binary in binaries if binary.is_program}
    members = files.walk(tree)
    for binary in binaries:
        name = binary.path.relative_to(tree)
        yield from (f"{name} {finding}" for finding in system.findings(binary, tree))
    for path in members:
        if finding := _finding(path, tree, path in programs, build_paths):
            yield f"{path.relative_to(tree)} {finding}"
    if not any(map(is_licence, members)):
        yield "it holds no licence; add a LICENSE file to the source folder"


def _finding(path: Path, tree: Path, is_program: bool, build_paths: Sequence[Path]) -> str | None:
    if path.is_symlink():
        target = path.readlink()
        if target.is_absolute() or not Path(os.path.realpath(path)).is_relative_to(tree):
            return f"is a symlink to {target}, outside the artifact"
        return None if path.exists() else f"is a broken symlink: {target} is not in the artifact"
    if not path.is_file() or not path.stat().st_size:
        return None
    with path.open("rb") as stream:
        is_command = path.parent.name == "bin" and stream.read(2) == b"#!"
    if (is_program or is_command) and not path.stat().st_mode & 0o100:
        return "is a program without its executable bit; install it as TARGETS or PROGRAMS"
    if found := files.found_in(path, [os.fsencode(folder) for folder in build_paths]):
        folder = os.fsdecode(min(found))
        return f"holds the build path {folder}, which means nothing on a user's machine"
    return None
