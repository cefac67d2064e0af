"""What an archive holds, and which libraries a file leaves to its user."""

from collections.abc import Collection, Sequence
from pathlib import Path

from crossdock.formats.binary import Binary
from crossdock.manifest import Contents
from crossdock.systems.base import System


def contents_of(tree: Path, own: Collection[Path], binaries: Sequence[Binary]) -> Contents:
    """`own` leaves out what companions have added to `tree`."""
    shipped = [binary for binary in binaries if binary.path in own]
    programs = [binary.path for binary in shipped if binary.is_program]
    libraries = {binary.path for binary in shipped if binary.is_library and not binary.is_program}
    libraries |= {path for path in own if path.suffix == ".a" and not path.name.endswith(".dll.a")}
    return Contents(
        programs=tuple(path.relative_to(tree).as_posix() for path in programs),
        libraries=tuple(sorted({path.name for path in libraries})),
        headers=len({path.name for path in own if path.suffix in (".h", ".hpp")}),
    )


def external_libraries(binaries: Sequence[Binary], system: System) -> tuple[str, ...] | None:
    needed = {name for binary in binaries for name in binary.needed if system.is_external(name)}
    return tuple(sorted(needed - {binary.path.name for binary in binaries})) or None
