"""What a row can be built for."""

import platform
from dataclasses import dataclass

from crossdock.errors import ToolError


@dataclass(frozen=True)
class Platform:
    name: str
    system: str = ""  # CMAKE_SYSTEM_NAME
    arch: str = ""  # as in triples, wheel tags and QEMU's program names
    machine: str = ""  # as an audited binary reports it
    debian_arch: str = ""
    oldest_glibc: str = ""
    compiler_flags: tuple[str, ...] = ()
    cpus: tuple[str, ...] = ()  # smoke-tested by default; the first is the baseline

    def wheel_tag(self, glibc: str) -> str:
        return f"manylinux_{glibc.replace('.', '_')}_{self.arch}" if self.arch else "any"


ANY = Platform("any")

PLATFORMS = {
    target.name: target
    for target in (
        Platform(
            "linux-x64",
            system="Linux",
            arch="x86_64",
            machine="X86_64",
            debian_arch="amd64",
            oldest_glibc="2.17",
            cpus=("x86-64", "haswell", "host"),
        ),
        Platform(
            "linux-arm64",
            system="Linux",
            arch="aarch64",
            machine="AARCH64",
            debian_arch="arm64",
            oldest_glibc="2.17",
            cpus=("cortex-a53", "cortex-a76", "host"),
        ),
        Platform(
            "linux-riscv64",
            system="Linux",
            arch="riscv64",
            machine="RISCV",
            debian_arch="riscv64",
            oldest_glibc="2.31",
            compiler_flags=("-march=rv64gc", "-mabi=lp64d"),
            cpus=("rv64gc", "rvv-256"),
        ),
        ANY,
    )
}


def host_platform() -> Platform:
    for target in PLATFORMS.values():
        if (target.system, target.arch) == (platform.system(), platform.machine()):
            return target
    raise ToolError(f"crossdock builds on Linux, not on {platform.system()} {platform.machine()}")
