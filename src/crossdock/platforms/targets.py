"""What a row can be built for."""

import platform
from dataclasses import dataclass
from functools import partial

from crossdock.support.errors import ToolError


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
    archive_name: str = "{name}-{tag}-bin-{id}.tar.gz"
    python: str = "3.13"  # the wheel is tested in it, unless the row says otherwise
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
        if self.family == "macos":
            os_floor = _macos_tag_version(os_floor)
        return self.wheel_template.format(floor=os_floor.replace(".", "_"), arch=self.arch)


def _macos_tag_version(floor: str) -> str:
    """From macOS 11 on, tags name only major versions, so 13.3 has to claim 14.0."""
    major, minor = (int(part) for part in f"{floor}.0".split(".")[:2])
    return f"{major}.{minor}" if major == 10 else f"{major + bool(minor)}.0"


ANY = Platform("any")

_linux = partial(
    Platform,
    family="linux",
    system="Linux",
    oldest_os="2.17",
    wheel_template="manylinux_{floor}_{arch}",
)
_macos = partial(Platform, family="macos", system="Darwin", cpus=("host",))
_windows = partial(
    Platform,
    family="windows",
    system="Windows",
    oldest_os="10",
    archive_name="{name}-{tag}-bin-{id}.zip",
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
        _linux(
            "linux-s390x",
            arch="s390x",
            machine="S390",
            debian_arch="s390x",
            python="3.11",
            compiler_flags=("-march=z196",),
            cpus=("s390x",),
        ),
        _macos(
            "macos-arm64",
            arch="aarch64",
            own_arch="arm64",
            machine="ARM64",
            oldest_os="11.0",
            wheel_template="macosx_{floor}_arm64",
        ),
        _macos(
            "macos-x64",
            arch="x86_64",
            machine="X86_64",
            oldest_os="10.15",
            wheel_template="macosx_{floor}_x86_64",
        ),
        Platform(
            "ios",
            family="ios",
            system="iOS",
            oldest_os="14.0",
            archive_name="{name}-{tag}-{id}.zip",
            cpus=("xcode",),
        ),
        _windows(
            "windows-x64",
            arch="x86_64",
            own_arch="AMD64",
            machine="AMD64",
            wheel_template="win_amd64",
            cpus=("wine-x86-64", "wine", "host"),
        ),
        _windows(
            "windows-arm64",
            arch="aarch64",
            own_arch="ARM64",
            machine="ARM64",
            wheel_template="win_arm64",
            cpus=("host",),
        ),
        Platform(
            "android-arm64",
            family="android",
            system="Android",
            arch="aarch64",
            machine="AARCH64",
            debian_arch="arm64",
            oldest_os="24",
            wheel_template="android_{floor}_arm64_v8a",
            cpus=("android-cortex-a53", "android-cortex-a76"),
        ),
        ANY,
    )
}


def host_platform() -> Platform:
    for target in PLATFORMS.values():
        if (target.system, target.processor) == (platform.system(), platform.machine()):
            return target
    raise ToolError(f"crossdock does not run on {platform.system()} {platform.machine()}")
