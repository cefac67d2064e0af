"""Prints the precompiled header that a compile may start from, or fails if there is none.

Its arguments are the folder of the source's shared preambles, the compiler, and the compile's own.
"""

import fcntl
import os
import re
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from crossdock.toolchains.precompiled_headers.reading import Preamble, preambles, short_hash
lazy from crossdock.support import process
lazy from crossdock.support.errors import CommandError
lazy from crossdock.toolchains.precompiled_headers.checking import can_go_first

# Each is followed by the name of something that the compile writes.
_OUTPUTS = ("-MT", "-MQ", "-MF", "-o")
# With these, a file does not start where its text does.
_OTHER_STARTS = ("-include", "--include", "-imacros", "-Xclang", "-Wp,", "-x", "-fmodule", "@")


def precompiled(folder: str, compiler: str, *arguments: str) -> str | None:
    *words, source = arguments
    if "-c" not in words or "-E" in words or any(word.startswith(_OTHER_STARTS) for word in words):
        return None
    flags = [
        word
        for before, word in pairwise(["", *words])
        if before not in _OUTPUTS and word not in (*_OUTPUTS, "-c", "-MD", "-MMD")
    ]
    for preamble in preambles(Path(source)):
        if (header := Path(folder, preamble.file_name)).exists():
            return _for_preamble(preamble, header, [compiler, *flags])
    return None


def _for_preamble(preamble: Preamble, header: Path, compiler: list[str]) -> str | None:
    # A macro from the command line could reach one of the file's own, unseen by the check.
    defines = " ".join(flag for flag in compiler if flag.startswith("-D"))
    if "-D" in compiler or not set(preamble.macros).isdisjoint(re.findall(r"\w+", defines)):
        return None
    stem = f"{header}.{short_hash((Path.cwd(), compiler))}"
    checked = f"{stem}.{short_hash(sorted(preamble.macros))}.checked"
    is_safe = _once(checked, lambda: _check(header, preamble.macros, compiler, f"{checked}.cpp"))
    make = [*compiler, "-x", "c++-header", "-c", str(header), "-o", f"{stem}.pch"]
    return f"{stem}.pch" if is_safe and _once(f"{stem}.made", lambda: _succeeds(make)) else None


def _once(record: str, attempt: Callable[[], bool]) -> bool:
    """Whether `attempt` succeeds. One compile of the build tries it, and the others wait."""
    with Path(record).open("a+") as stream:
        fcntl.flock(stream, fcntl.LOCK_EX)
        stream.seek(0)
        if not (outcome := stream.read()):
            stream.write(outcome := str(attempt()))
    return outcome == "True"


# Most compiles call neither of these, and their imports would double the wait.
def _check(header: Path, macros: Sequence[str], compiler: list[str], probe: str) -> bool:

    return can_go_first(header, macros, compiler, Path(probe))


def _succeeds(command: list[str]) -> bool:

    with suppress(CommandError):
        process.query(command)
        return True
    return False


if __name__ == "__main__":
    if not (found := precompiled(*sys.argv[1:])):
        sys.exit(1)
    sys.stdout.buffer.write(os.fsencode(found))
