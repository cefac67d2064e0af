"""Prints the shell commands that do what one of MSVC's programs was asked to."""

import os
import shlex
import sys

from crossdock.toolchains.msvc import cl, link
from crossdock.toolchains.msvc.arguments import split, with_response_files

PROGRAMS = frozendict(cl=cl.commands, link=link.link, lib=link.lib, rc=link.rc)


def main(program: str, *given: str) -> None:
    name = program.upper()
    variables = (name, f"_{name}_") if program in ("cl", "link") else ("", "")
    before, after = (split(os.environ.get(variable, "")) for variable in variables)
    for tool, *words in PROGRAMS[program](with_response_files([*before, *given, *after])):
        sys.stdout.buffer.write(os.fsencode(f'"${tool}" {shlex.join(words)}\n'))


if __name__ == "__main__":
    main(*sys.argv[1:])
