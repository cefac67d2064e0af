"""`strip` and `objcopy` for every ELF architecture. The few builds that call them fetch them."""

import os
import shlex
from pathlib import Path

from crossdock.fetch import debian
from crossdock.support import files
from crossdock.toolchains import scripts


def write_commands(folder: Path) -> dict[str, Path]:
    strip = f"""\
# Release builds are stripped by the linker, which leaves nothing to do here.
[ $# = 1 ] && [ -f "$1" ] && ! grep -qF .symtab -- "$1" && exit
exec {shlex.join(scripts.call(start, "strip"))} "$@\""""
    return {
        "STRIP": files.write_script(folder / "strip", strip),
        "OBJCOPY": files.write_launcher(folder / "objcopy", *scripts.call(start, "objcopy")),
    }


def start(program: str, *arguments: str) -> None:
    root = debian.unpacked("binutils", debian.host_arch(), ["binutils-multiarch"])
    command = [*debian.loader(root), root / "usr/bin" / program, *arguments]
    os.execv(command[0], list(map(str, command)))
