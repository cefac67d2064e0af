"""Debian's gdb for every architecture. Only a crash or `--gdb` fetches it."""

from pathlib import Path

from crossdock.fetch import debian
from crossdock.support import process


def command() -> list[str | Path]:
    return _command(
        debian.unpacked("gdb", debian.host_arch(), ["gdb-multiarch"], finish=_warm, variant=1)
    )


def _command(root: Path) -> list[str | Path]:
    return [
        *(*debian.loader(root), root / "usr/bin/gdb-multiarch", "--nx", "--quiet"),
        f"--data-directory={root / 'usr/share/gdb'}",
        # The program's PYTHONPATH is not meant for the Python inside gdb.
        *("-eiex", "set python ignore-environment on"),
    ]


def _warm(root: Path) -> None:
    """Its Python cannot keep bytecode once the folder is read-only."""
    process.run(
        [*_command(root), "--batch", "-ex", "python import json, pathlib, signal"], what="gdb"
    )
