"""The runners for SpacemiT boards: our simulator on stock QEMU, and the vendor's own QEMU."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from crossdock.fetch import qemu
from crossdock.formats.binary import read
from crossdock.hardware.cpus import Cpu
from crossdock.manifest import Verified
from crossdock.python.target_root import TargetRoot
from crossdock.runners.simulators.ime.board_root import PRELOAD, board_root
from crossdock.support import process
from crossdock.support.environment import why_no_folder
from crossdock.support.errors import CrossdockError, ToolError
from crossdock.systems.base import System

# The vendor's QEMU shows no cores, so programs are told which they are on.
_CORE_ARCH = {"spacemit-vendor-x60": "A03C", "spacemit-vendor-a100": "A064"}


@dataclass(frozen=True)
class SimulatedBoard:
    root: TargetRoot
    platform: System
    cpu: Cpu
    how: Verified = "simulated"

    def command(self, program: Path, called: Path | None = None) -> list[str | Path]:
        if program.is_file() and (binary := read(program)) and not binary.interpreter:
            raise CrossdockError(
                f"{program.name} is linked statically, so {self.cpu.name} cannot load its "
                "simulator into it; link it dynamically, or use an rvv CPU model"
            )
        root = board_root(self.cpu.name, self.root.path)
        model = ("-cpu", self.cpu.qemu, "-L", root, "-E", PRELOAD)
        return [qemu.program(self.platform.arch.qemu), *model, "-0", called or program, program]

    def versions(self) -> Mapping[str, str]:
        return {"qemu": qemu.version()}


@dataclass(frozen=True)
class VendorQemu:
    root: TargetRoot
    platform: System
    cpu: Cpu
    how: Verified = "emulated"

    def command(self, program: Path, called: Path | None = None) -> list[str | Path]:
        # Debian's Python needs Debian's libraries.
        is_debians = program.is_relative_to(self.root.path)
        root = self.root.path if is_debians else self._in_sdk("RISCV_ROOT_PATH", "sysroot")
        core = f"SPACEMIT_CORE_ARCH={_CORE_ARCH[self.cpu.name]}"
        model = ("-cpu", self.cpu.qemu, "-L", root, "-E", core)
        return [self._emulator(), *model, "-0", called or program, program]

    def versions(self) -> Mapping[str, str]:
        return {"vendor qemu": process.query([self._emulator(), "--version"]).partition("\n")[0]}

    def _emulator(self) -> Path:
        return self._in_sdk("QEMU_ROOT_PATH", "bin/qemu-riscv64")

    def _in_sdk(self, variable: str, name: str) -> Path:
        if reason := why_no_folder(variable):
            raise ToolError(f"{self.cpu.name} needs SpacemiT's tools, but {reason}")
        path = Path(os.environ[variable], name).absolute()
        if not path.exists():
            raise ToolError(f"there is no {path}; set {variable} to the folder that has {name}")
        return path
