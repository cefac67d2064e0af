"""`strip` and `objcopy` for every ELF architecture."""

import os
import shlex
from pathlib import Path

from crossdock.fetch import build_tools
from crossdock.support import files
from crossdock.toolchains import scripts


def write_commands(folder: Path) -> dict[str, Path]:
    strip = f"""\
# Release builds are stripped as they are linked, which leaves nothing to do here.
[ $# = 1 ] && [ -f "$1" ] && ! grep -qF .symtab -- "$1" && exit
exec {shlex.join(scripts.call(start, "strip"))} "$@\""""
    return {
        "STRIP": files.write_script(folder / "strip", strip),
        "OBJCOPY": files.write_launcher(folder / "objcopy", *scripts.call(start, "objcopy")),
    }


def start(program: str, *arguments: str) -> None:
    command = [*build_tools.command(program), *arguments]
    os.execv(command[0], list(map(str, command)))
