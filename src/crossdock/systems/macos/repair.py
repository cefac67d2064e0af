"""Leads each binary to its libraries. A wheel's go into `.dylibs`, as with delocate on a Mac."""

import os
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath

from crossdock.fetch import llvm
from crossdock.formats import wheel
from crossdock.formats.binary import Binary, binaries_in, read
from crossdock.support import files, process
from crossdock.support.errors import AuditError
from crossdock.systems.base import System
from crossdock.systems.macos.loading import is_supplied, places, shipped_copy

_PREFIX = "/usr/local/"


def bundle_libraries(tree: Path, system: System, searched: Sequence[Path]) -> None:
    """A library that its name does not lead to is looked for below `searched`."""
    folder, sources = _folder_for_libraries(tree), dict[Path, Path]()
    waiting = [(b, b) for b in binaries_in(tree) if b.format == "Mach-O"]
    # Each is a binary in the wheel, and the one that it is a copy of.
    while waiting:
        binary, original = waiting.pop()
        edits = [
            word
            for rpath in dict.fromkeys(binary.rpaths)
            if not rpath.startswith("@") or binary is not original
            for word in ("-delete_rpath", rpath)
        ]
        if binary.install_name and not binary.install_name.startswith("@"):
            edits += ["-id", f"@rpath/{binary.path.name}"]
        for name in binary.needed:
            if is_supplied(name, system) or shipped_copy(name, binary, tree):
                continue
            if not (found := next(_candidates(name, original, [tree], searched, system), None)):
                continue  # the audit names it
            path = found.path if found.path.is_relative_to(tree) else folder / found.path.name
            if path != found.path and sources.setdefault(path, found.path) != found.path:
                raise AuditError(f"the wheel needs two libraries named {path.name}; rename one")
            if not path.exists():
                folder.mkdir(exist_ok=True)
                shutil.copyfile(found.path, path)
                waiting.append((read(path) or found, found))
            edits += ["-change", name, f"@loader_path/{os.path.relpath(path, binary.path.parent)}"]
        _edit(binary, edits)


def free_from_prefix(tree: Path) -> None:
    """Meson and libtool name a library by where it is installed. An archive may be anywhere."""
    binaries = binaries_in(tree)
    own = {binary.install_name for binary in binaries if binary.install_name.startswith(_PREFIX)}
    moved = {name: f"@rpath/{PurePosixPath(name).name}" for name in own}
    for binary in binaries:
        edits = ["-id", moved[binary.install_name]] if binary.install_name in own else []
        edits += [word for n in binary.needed if n in own for word in ("-change", n, moved[n])]
        _edit(binary, edits)


def _edit(binary: Binary, edits: Sequence[str]) -> None:
    """The tool signs the file again."""
    if edits:
        command: process.Command = [*llvm.command("llvm-install-name-tool"), *edits, binary.path]
        process.run(command, what=f"relinking {binary.path.name}")


def _candidates(
    name: str, user: Binary, first: Sequence[Path], last: Sequence[Path], system: System
) -> Iterator[Binary]:
    """The libraries that `name` may mean. One in the wheel comes first, so that none is doubled."""

    def below(folders: Sequence[Path]) -> Iterator[Path]:
        paths = (path for folder in folders for path in files.walk(folder))
        return (path for path in paths if path.name == PurePosixPath(name).name)

    for paths in (below(first), places(name, user), below(last)):
        libraries = (read(path.resolve()) for path in paths if path.is_file())
        yield from (b for b in libraries if b and system.machine in b.machine.split("+"))


def _folder_for_libraries(tree: Path) -> Path:
    name = wheel.dist_info(tree).name.partition("-")[0]
    packages = sorted(path.parent for path in tree.glob("*/__init__.py"))
    home = tree / name if tree / name in packages else next(iter(packages), None)
    return home / ".dylibs" if home else tree / f"{name}.dylibs"
