"""What an archive holds, and which libraries a file leaves to its user."""

from collections.abc import Collection, Sequence
from pathlib import Path

from crossdock.formats.binary import Binary
from crossdock.manifest import Contents
from crossdock.systems.base import System


def contents_of(
    tree: Path, own: Collection[Path], binaries: Sequence[Binary], system: System
) -> Contents:
    """`own` leaves out what companions have added to `tree`."""
    shipped = [binary for binary in binaries if binary.path in own]
    programs = [binary.path for binary in shipped if binary.is_program]
    libraries = {binary.path for binary in shipped if binary.is_library and not binary.is_program}
    libraries |= {path for path in own if path.suffix == ".a" and not path.name.endswith(".dll.a")}
    return Contents(
        programs=tuple(path.relative_to(tree).as_posix() for path in programs),
        libraries=tuple(sorted({path.name for path in libraries})),
        headers=len({path.name for path in own if path.suffix in (".h", ".hpp")}),
        commands=_commands(tree, {path.resolve() for path in programs}, system),
        is_static=bool(system.libc and programs and not any(b.needed for b in binaries)) or None,
    )


def _commands(tree: Path, programs: Collection[Path], system: System) -> tuple[str, ...]:
    # Of two with one name, that in bin/ wins.
    found = {
        path.name: path.relative_to(tree).as_posix()
        for path in (*tree.glob("[!.]*"), *tree.glob("bin/[!.]*"))
        if path.resolve() in programs or (system.runs_scripts and _is_script(path))
    }
    return tuple(sorted(filter(str.isprintable, found.values())))


def _is_script(path: Path) -> bool:
    if not path.is_file() or not path.stat().st_mode & 0o100:
        return False
    with path.open("rb") as stream:
        return stream.read(2) == b"#!"


def external_libraries(binaries: Sequence[Binary], system: System) -> tuple[str, ...] | None:
    needed = {name for binary in binaries for name in binary.needed if system.is_external(name)}
    return tuple(sorted(needed - {binary.path.name for binary in binaries})) or None
