"""The runners for Android phones: QEMU under a stand-in for bionic, with or without a DSP."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from crossdock.fetch import qemu
from crossdock.hardware.cpus import Cpu
from crossdock.manifest import Verified
from crossdock.python.target_root import TargetRoot
from crossdock.runners.simulators import hexagon
from crossdock.runners.simulators.bionic import phone_root
from crossdock.systems.base import System


@dataclass(frozen=True)
class Phone:
    root: TargetRoot
    platform: System
    cpu: Cpu
    how: Verified = "simulated"

    def command(self, program: Path, called: Path | None = None) -> list[str | Path]:
        model = ("-cpu", self.cpu.qemu, *self._system())
        return [qemu.program(self.platform.arch.qemu), *model, "-0", called or program, program]

    def versions(self) -> Mapping[str, str]:
        return {"qemu": qemu.version()}

    def _system(self) -> list[str | Path]:
        if not self.cpu.dsp:
            return ["-L", phone_root(self.root.path)]
        simulator = hexagon.simulator()
        return [
            *("-L", phone_root(self.root.path, simulator / hexagon.HOST_LIBRARY)),
            *("-E", f"CROSSDOCK_DSP_ARCH={self.cpu.dsp}"),
            *("-E", f"CROSSDOCK_DSP_QEMU={qemu.program('hexagon')}"),
            *("-E", f"CROSSDOCK_DSP_SIMULATOR={simulator / hexagon.PROGRAM}"),
        ]
