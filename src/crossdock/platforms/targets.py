"""What a row can be built for."""

import platform
from dataclasses import dataclass
from functools import partial

from crossdock.errors import ToolError


@dataclass(frozen=True)
class Platform:
    name: str
    family: str = "any"  # picks the default toolchain and the audit's rules
    system: str = ""  # CMAKE_SYSTEM_NAME
    arch: str = ""  # as in triples and QEMU's program names
    own_arch: str = ""  # the system's own word for it, where that differs
    machine: str = ""  # as an audited binary reports it
    debian_arch: str = ""
    oldest_os: str = ""  # the lowest floor that a row may claim; on Linux, a glibc version
    wheel_template: str = "any"
    compiler_flags: tuple[str, ...] = ()
    cpus: tuple[str, ...] = ()  # smoke-tested by default; the first is the baseline

    @property
    def processor(self) -> str:
        return self.own_arch or self.arch

    @property
    def multiarch(self) -> str:
        """As in Debian's library folders and in the names of extension modules."""
        return f"{self.arch}-linux-gnu"

    def wheel_tag(self, os_floor: str) -> str:
        return self.wheel_template.format(floor=os_floor.replace(".", "_"), arch=self.arch)


ANY = Platform("any")

_linux = partial(
    Platform,
    family="linux",
    system="Linux",
    oldest_os="2.17",
    wheel_template="manylinux_{floor}_{arch}",
)

PLATFORMS = {
    target.name: target
    for target in (
        _linux(
            "linux-x64",
            arch="x86_64",
            machine="X86_64",
            debian_arch="amd64",
            cpus=("x86-64", "haswell", "host"),
        ),
        _linux(
            "linux-arm64",
            arch="aarch64",
            machine="AARCH64",
            debian_arch="arm64",
            cpus=("cortex-a53", "cortex-a76", "host"),
        ),
        _linux(
            "linux-riscv64",
            arch="riscv64",
            machine="RISCV",
            debian_arch="riscv64",
            oldest_os="2.31",
            compiler_flags=("-march=rv64gc", "-mabi=lp64d"),
            cpus=("rv64gc", "rvv-256"),
        ),
        ANY,
    )
}


def host_platform() -> Platform:
    for target in PLATFORMS.values():
        if (target.system, target.processor) == (platform.system(), platform.machine()):
            return target
    raise ToolError(f"crossdock builds on Linux, not on {platform.system()} {platform.machine()}")
