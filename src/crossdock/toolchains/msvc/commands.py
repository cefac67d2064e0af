"""Writes cl.exe, link.exe, lib.exe and rc.exe."""

import shlex
from collections.abc import Mapping
from pathlib import Path

from crossdock.support import files
from crossdock.toolchains import scripts
from crossdock.toolchains.msvc import translating

_TOOLS = ("CC", "CXX", "AR", "RC")


def write(folder: Path, tools: Mapping[str, str]) -> None:
    """`tools` has CC and the like. A build's own variables of those names mean nothing to MSVC."""
    own = " ".join(f"{name}={shlex.quote(tools.get(name, 'false'))}" for name in _TOOLS)
    for name in translating.PROGRAMS:
        translate = shlex.join(scripts.module_command(translating.__name__, name, bare=True))
        script = f'{own}\ncommands=$({translate} "$@") || exit\nset -e\neval "$commands"'
        files.write_script(folder / f"{name}.exe", script)
    # Not `link`, which is one of Linux's own commands.
    (folder / "cl").symlink_to("cl.exe")
