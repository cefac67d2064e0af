"""Prints the precompiled header that a compile may start from, or fails if there is none.

Its arguments are the folder of the source's shared openings, the compiler, and the compile's own.
"""

import fcntl
import os
import re
import sys
from collections.abc import Callable
from pathlib import Path

from crossdock.toolchains.openings.reading import Opening, openings, short_hash

# How CMake's Ninja generator ends a compile. Each of them but the first is followed by a path.
_ENDING = ("-MD", "-MT", "-MF", "-o", "-c")
# With these, a file does not start where its text does.
_OTHER_STARTS = ("-include", "--include", "-imacros", "-Xclang", "-Wp,", "-x", "-fmodule", "@")
# A header can tell by these that it is not read from the source file.
_TELLTALES = ("__BASE_FILE__", "__INCLUDE_LEVEL__")
_SECOND_TIME = "crossdock_includes_them_again"


def precompiled(folder: str, compiler: str, *arguments: str) -> str | None:
    flags, ending = arguments[:-9], arguments[-9:]
    if (*ending[:1], *ending[1::2]) != _ENDING or any(f.startswith(_OTHER_STARTS) for f in flags):
        return None
    for opening in openings(Path(ending[-1])):
        if (header := Path(folder, opening.file_name)).exists():
            return _for_opening(opening, header, [compiler, *flags])
    return None


def _for_opening(opening: Opening, header: Path, compiler: list[str]) -> str | None:
    # A macro from the command line could reach one of the file's own, unseen by the check.
    defines = " ".join(flag for flag in compiler if flag.startswith("-D"))
    if "-D" in compiler or not set(opening.macros).isdisjoint(re.findall(r"\w+", defines)):
        return None
    stem = f"{header}.{short_hash((Path.cwd(), compiler))}"
    checked = f"{stem}.{short_hash(sorted(opening.macros))}.checked"
    make = [*compiler, "-x", "c++-header", str(header), "-o", f"{stem}.pch"]
    if not _once(checked, lambda: _can_go_first(opening, header, compiler, f"{checked}.cpp")):
        return None
    return f"{stem}.pch" if _once(f"{stem}.made", lambda: _output(make) is not None) else None


def _can_go_first(opening: Opening, header: Path, compiler: list[str], probe: str) -> bool:
    """The headers must not use the file's macros, and its own #include lines must then be idle."""
    include = f'#include "{header.name}"\n'
    poison = " ".join(("#pragma GCC poison", *_TELLTALES, *opening.macros))
    Path(probe).write_text(f"{poison}\n{include}{_SECOND_TIME}\n{include}")
    text = _output([*compiler, "-w", "-E", "-P", "-dD", probe])
    return text is not None and text.rstrip().endswith(_SECOND_TIME)


def _once(record: str, attempt: Callable[[], bool]) -> bool:
    """Whether `attempt` succeeds. One compile of the build tries it, and the others wait."""
    with Path(record).open("a+") as stream:
        fcntl.flock(stream, fcntl.LOCK_EX)
        stream.seek(0)
        if not (outcome := stream.read()):
            stream.write(outcome := str(attempt()))
    return outcome == "True"


def _output(command: list[str]) -> str | None:
    # Most compiles start nothing from here, and these imports would double their wait.
    from crossdock import process
    from crossdock.errors import CommandError

    try:
        return process.query(command)
    except CommandError:
        return None


if __name__ == "__main__":
    if not (found := precompiled(*sys.argv[1:])):
        sys.exit(1)
    sys.stdout.buffer.write(os.fsencode(found))
