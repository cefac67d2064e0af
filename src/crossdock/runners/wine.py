"""The runner for Windows programs on Linux."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from crossdock.fetch import qemu, wine
from crossdock.hardware.cpus import Cpu
from crossdock.manifest import Verified
from crossdock.python.target_root import TargetRoot
from crossdock.systems.base import System


@dataclass(frozen=True)
class Wine:
    root: TargetRoot
    platform: System
    cpu: Cpu
    how: Verified = "emulated"

    def command(self, program: Path, called: Path | None = None) -> list[str | Path]:
        if not self.cpu.qemu:
            return [wine.program(), program]
        model = (
            f"CROSSDOCK_QEMU={qemu.program(self.platform.arch.qemu)}",
            f"QEMU_CPU={self.cpu.qemu}",
        )
        return ["env", *model, wine.program(), program]

    def versions(self) -> Mapping[str, str]:
        return {"wine": wine.version(), **({"qemu": qemu.version()} if self.cpu.qemu else {})}
