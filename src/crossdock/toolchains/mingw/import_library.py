"""The import library of a DLL that is known only by its names."""

from pathlib import Path

from crossdock.fetch import packaged
from crossdock.hardware.architectures import Arch
from crossdock.support import files, process

_MACHINES = frozendict(x64="i386:x86-64", x86="i386", arm64="arm64")


def write(arch: Arch, definition: str, path: Path) -> None:
    """`definition` is the text of a .def file."""
    with files.scratch_folder() as scratch:
        (scratch / "names.def").write_text(definition)
        # With -k, x86's `name@8` imports `name`.
        dlltool = ("dlltool", "-m", _MACHINES[arch.name], "-k", "-d", "names.def", "-l", path)
        process.run([packaged.zig(), *dlltool], cwd=scratch)
