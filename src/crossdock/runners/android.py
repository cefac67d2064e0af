"""The runners for Android phones: QEMU under a stand-in for bionic, with or without a DSP."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from crossdock.fetch import qemu
from crossdock.manifest import Verified
from crossdock.matrix.diagnostics import keys_of
from crossdock.matrix.model import Dsp
from crossdock.matrix.problems import unknown
from crossdock.platforms import Cpu, Platform
from crossdock.python.target_root import TargetRoot
from crossdock.runners.simulators import hexagon
from crossdock.runners.simulators.bionic import phone_root
from crossdock.support.errors import InputError


@dataclass(frozen=True)
class Phone:
    root: TargetRoot
    platform: Platform
    cpu: Cpu
    how: Verified = "simulated"

    def command(self, program: Path, called: Path | None = None) -> list[str | Path]:
        model = ("-cpu", self.cpu.qemu, *self._system())
        return [qemu.program(self.platform.arch), *model, "-0", called or program, program]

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


def dsp_environment(dsp: Dsp) -> dict[str, str]:
    """How the settings reach the stand-in libcdsprpc.so, in any process of a run."""
    return {f"CROSSDOCK_DSP_{name.upper()}": str(int(value or 0)) for name, value in dsp}


def parse_dsp_settings(assignments: Iterable[str]) -> Dsp:
    """From words such as `window=64M`. A name alone turns its setting on."""
    settings = {}
    for assignment in assignments:
        name, given, value = assignment.lower().replace("_", "-").partition("=")
        if name not in keys_of(Dsp):
            raise InputError(f"--dsp has an {unknown('setting', name, keys_of(Dsp))}")
        settings[name] = value if given else "true"
    try:
        return Dsp.model_validate(settings)
    except ValidationError as error:
        mistake = error.errors()[0]
        why = mistake["msg"].removeprefix("Value error, ").removeprefix("Input ")
        raise InputError(f"--dsp {mistake['loc'][0]} {why}") from None
