"""How a target's program is started on a CPU model."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, cast

from crossdock.fetch import debian, qemu
from crossdock.hardware.cpus import HOST, Cpu
from crossdock.manifest import Verified
from crossdock.python.target_root import TargetRoot
from crossdock.runners.android import Phone
from crossdock.runners.spacemit import SimulatedBoard, VendorQemu
from crossdock.runners.wine import Wine
from crossdock.runners.x86_root import with_own_cpuinfo
from crossdock.runners.xcode import Xcode
from crossdock.systems import host_platform
from crossdock.systems.base import System


class Runner(Protocol):
    @property
    def how(self) -> Verified: ...

    def command(self, program: Path, called: Path | None = None) -> list[str | Path]:
        """The words that start `program`, which is told that its name is `called`."""

    def versions(self) -> Mapping[str, str]: ...


@dataclass(frozen=True)
class Native:
    root: TargetRoot
    platform: System
    cpu: Cpu
    how: Verified = "native"

    def command(self, program: Path, called: Path | None = None) -> list[str | Path]:
        is_fetched = program == self.root.python or program.is_relative_to(self.root.path)
        if not (is_fetched and host_platform().can_build):
            return [program]
        return [*debian.loader(self.root.path), "--argv0", called or program, program]

    def versions(self) -> Mapping[str, str]:
        return {}


@dataclass(frozen=True)
class Qemu:
    root: TargetRoot
    platform: System
    cpu: Cpu
    how: Verified = "emulated"

    def command(self, program: Path, called: Path | None = None) -> list[str | Path]:
        emulator = qemu.program(self.platform.arch.qemu)
        root = with_own_cpuinfo(self.cpu, self.root.path) if self.cpu.flags else self.root.path
        model = ("-cpu", self.cpu.qemu, "-L", root)
        return [emulator, *model, "-0", called or program, program]

    def versions(self) -> Mapping[str, str]:
        return {"qemu": qemu.version()}


_RUNNERS: dict[str, Callable[[TargetRoot, System, Cpu], Runner]] = {
    "native": Native,
    "qemu": Qemu,
    "wine": Wine,
    "xcode": Xcode,
    "phone": Phone,
    "ime": SimulatedBoard,
    "spacemit-qemu": VendorQemu,
}


def can_run(cpu: Cpu, platform: System) -> bool:
    host = host_platform()
    if cpu is HOST:
        return platform.is_portable or platform.runs_on(host)
    return cpu.runner in host.hosted_runners


def how_run(cpu: Cpu) -> Verified:
    """What a check on that model counts as, known before anything is fetched."""
    return cast("Runner", _RUNNERS[cpu.runner]).how


def runner_for(cpu: Cpu, platform: System, root: TargetRoot) -> Runner:
    return _RUNNERS[cpu.runner](root, platform, cpu)
