"""A Snapdragon's Hexagon DSP, and the stand-in libcdsprpc.so that reaches it."""

from pathlib import Path

from crossdock.runners.simulators import bionic
from crossdock.runners.simulators.hexagon import forms
from crossdock.support import files, process
from crossdock.support.cache import store
from crossdock.support.cache.keys import short_digest
from crossdock.toolchains import hexagon, sysroot

_FOLDER = Path(__file__).parent
PROGRAM = "dsp"
HOST_LIBRARY = "libcdsprpc.so"


def simulator() -> Path:
    """The folder that holds both halves."""
    key = short_digest(files.source_hashes(_FOLDER, hexagon.FOLDER))
    return store.provide(sysroot.entry_name("hexagon", key), "the DSP simulator", _compile)


def _compile(folder: Path) -> None:
    bionic.compile_library(folder / HOST_LIBRARY, _FOLDER / "cdsprpc.c")
    with files.scratch_folder() as scratch:
        compiler = hexagon.write_toolchain(scratch, scratch).env["CC"]
        (scratch / "forms.inc").write_text(forms.table(compiler, scratch))
        assemble = (compiler, "-mv73", *hexagon.VECTOR_FLAGS, "-c")
        process.run([*assemble, _FOLDER / "dsp/machine.S"], cwd=scratch)
        # Without HVX, so that the simulator never disturbs the library's vectors.
        command: process.Command = [
            *(compiler, "-mv73", "-O2", "-Wall", "-Wextra", "-Werror", "-ffp-contract=off"),
            *("-fno-pic", "-static", "-Wl,-z,max-page-size=65536", f"-I{scratch}"),
            *(scratch / "machine.o", *sorted(_FOLDER.glob("dsp/*.c"))),
        ]
        process.run([*command, "-o", folder / PROGRAM], what="compiling the DSP simulator")
