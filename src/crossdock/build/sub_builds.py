"""Keeps the target's settings from a CMake sub-build that is for the build machine.

Those settings are environment variables, so that a vendored project is cross-built too. A build
therefore starts its sub-builds through a `cmake` of ours, which asks this module what to unset.
"""

import json
import os
import re
import shlex
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

lazy from crossdock.fetch import packaged
lazy from crossdock.support import files
lazy from crossdock.toolchains.scripts import module_command
lazy from crossdock.toolchains.toolchain import Toolchain

_FILE = "CMAKE_TOOLCHAIN_FILE"
_FOR_THE_TARGET = (
    *(_FILE, "CMAKE_CROSSCOMPILING_EMULATOR", "CFLAGS", "CXXFLAGS", "CPPFLAGS", "ASMFLAGS"),
    *("LDFLAGS", "CMAKE_C_COMPILER_LAUNCHER", "CMAKE_CXX_COMPILER_LAUNCHER"),
)
_NAME = rf"({_FILE}|CMAKE_(?:C|CXX)_COMPILER)"
_DEFINE = re.compile(rf"(?:-D)?{_NAME}(?::\w+)?=(.*)")
_SET = re.compile(rf'(?i:set)\s*\(\s*{_NAME}\s+"?([^")]*)')


def write_cmake(tree: Path, toolchain: Toolchain, env: Mapping[str, str]) -> Path:
    """`env` is the whole environment of the build in `tree`."""
    settings = {name: env[name] for name in (*_FOR_THE_TARGET, *toolchain.env) if name in env}
    ours = [str(path) for path in (tree / "toolchain", *toolchain.roots)]
    (record := tree / "sub-builds/target.json").parent.mkdir()
    record.write_text(json.dumps([settings, ours]))
    script = f"""\
case $1 in -E | -P) ;; *)
    names=$({shlex.join(module_command(__name__, str(record), bare=True))} "$@") || exit
    [ -z "$names" ] || unset $names
esac
exec {shlex.quote(str(packaged.cmake()))} "$@\""""
    return files.write_script(record.with_name("cmake"), script)


def _to_unset(record: str, *arguments: str) -> list[str]:
    settings, ours = json.loads(Path(record).read_text())
    # What the sub-build was given for itself stays.
    kept = [name for name, value in settings.items() if os.environ.get(name) == value]
    named = [
        (n, os.environ.get(n, "")) for n in (_FILE, "CC", "CXX") if n in settings.keys() - kept
    ]
    named += _named(arguments)
    texts = [value + _text(value) if name == _FILE else value for name, value in named]
    if not named or any(mark in text for text in texts for mark in (*ours, f"ENV{{{_FILE}}}")):
        return []
    return [*kept, "PKG_CONFIG_LIBDIR"]


def _named(arguments: Sequence[str]) -> Iterator[tuple[str, str]]:
    """The compilers and the toolchain file that a command names, or that its build folder has."""
    for word, following in pairwise([*arguments, ""]):
        if define := _DEFINE.fullmatch(word):
            yield define[1], define[2]
        elif word.startswith("--toolchain"):
            yield _FILE, word.partition("=")[2] or following
        elif word.startswith("-C"):
            yield from _SET.findall(_text(word[2:] or following))
        elif word == "--build":
            yield from _DEFINE.findall(_text(f"{following}/CMakeCache.txt"))


def _text(path: str) -> str:
    with suppress(OSError):
        return Path(path).read_text(errors="replace")
    return ""


if __name__ == "__main__":
    print(*_to_unset(*sys.argv[1:]))
