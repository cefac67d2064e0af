"""Lets programs be started by any parent, on the CPU model, with no binfmt entry.

Each program steps aside, in its own folder, for a script that starts it through the runner.
"""

from collections.abc import Callable, Iterable
from pathlib import Path

from crossdock.formats.binary import Binary
from crossdock.support import files, process


def replace(binaries: Iterable[Binary], start: Callable[[Path, Path], process.Command]) -> None:
    """`start` gives the words for a program, from where it now is and the name that it had."""
    for binary in binaries:
        if binary.is_program and binary.format == "ELF":
            program = binary.path.with_name(f".{binary.path.name}.elf")
            if not program.exists():
                binary.path.rename(program)
            files.write_launcher(binary.path, *start(program, binary.path))
