"""Lets shipped programs be started by any parent, on the CPU model, with no binfmt entry.

Each program steps aside, in its own folder, for a script that starts it through the runner.
"""

from collections.abc import Iterable

from crossdock.formats.binary import Binary
from crossdock.runners.selection import Runner
from crossdock.support import files


def point_at(runner: Runner, binaries: Iterable[Binary]) -> None:
    for binary in binaries:
        if binary.is_program and binary.format == "ELF":
            program = files.step_aside(binary.path)
            files.write_launcher(binary.path, *runner.command(program, called=binary.path))
