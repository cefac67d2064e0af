"""How a target's program is started on a CPU model."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from crossdock.fetch import debian, qemu
from crossdock.manifest import Verified
from crossdock.platforms import ANY, HOST, Cpu, Platform, host_platform
from crossdock.python.target_root import TargetRoot
from crossdock.runners.android import Phone
from crossdock.runners.spacemit import SimulatedBoard, VendorQemu
from crossdock.runners.wine import Wine
from crossdock.runners.x86_root import with_own_cpuinfo
from crossdock.runners.xcode import Xcode


class Runner(Protocol):
    @property
    def how(self) -> Verified: ...

    def command(self, program: Path, called: Path | None = None) -> list[str | Path]:
        """The words that start `program`, which is told that its name is `called`."""

    def versions(self) -> Mapping[str, str]: ...


@dataclass(frozen=True)
class Native:
    root: TargetRoot
    platform: Platform
    cpu: Cpu
    how: Verified = "native"

    def command(self, program: Path, called: Path | None = None) -> list[str | Path]:
        if host_platform().family != "linux" or not program.is_relative_to(self.root.path):
            return [program]
        return [*debian.loader(self.root.path), "--argv0", called or program, program]

    def versions(self) -> Mapping[str, str]:
        return {}


@dataclass(frozen=True)
class Qemu:
    root: TargetRoot
    platform: Platform
    cpu: Cpu
    how: Verified = "emulated"

    def command(self, program: Path, called: Path | None = None) -> list[str | Path]:
        emulator = qemu.program(self.platform.arch)
        root = with_own_cpuinfo(self.cpu, self.root.path) if self.cpu.flags else self.root.path
        model = ("-cpu", self.cpu.qemu, "-L", root)
        return [emulator, *model, "-0", called or program, program]

    def versions(self) -> Mapping[str, str]:
        return {"qemu": qemu.version()}


_RUNNERS: dict[str, Callable[[TargetRoot, Platform, Cpu], Runner]] = {
    "native": Native,
    "qemu": Qemu,
    "wine": Wine,
    "xcode": Xcode,
    "phone": Phone,
    "ime": SimulatedBoard,
    "spacemit-qemu": VendorQemu,
}


def can_run(cpu: Cpu, platform: Platform) -> bool:
    host = host_platform()
    if cpu.name == HOST:
        return platform in (ANY, host)
    if cpu.runner == "wine":
        return host.name == "linux-x64"
    return host.family == ("macos" if cpu.runner == "xcode" else "linux")


def runner_for(cpu: Cpu, platform: Platform, root: TargetRoot) -> Runner:
    return _RUNNERS[cpu.runner](root, platform, cpu)
