"""Android. Its programs run on a simulated phone, which may have a Hexagon DSP."""

from collections.abc import Iterator
from pathlib import Path
from typing import override

from crossdock.hardware.architectures import ARCHES
from crossdock.systems.base import System
from crossdock.systems.wording import Wording
lazy import crossdock.systems.android.audit as audit
lazy from crossdock.formats.binary import Binary
lazy from crossdock.toolchains import android
lazy from crossdock.toolchains.toolchain import Toolchain

_RELEASES = ("7", "7.1", "8", "8.1", "9", "10", "11", "12", "12L", "13", "14", "15", "16")
_VERSIONS = {str(level): f"API level {level}" for level in range(100)}
_VERSIONS |= {str(level): name for level, name in enumerate(_RELEASES, 24)}


class Android(System):
    os_name = "Android"
    family, installers = "android", ("sh",)
    is_elf = True
    is_portable = False
    floor_variable = "ANDROID_API_LEVEL"
    sdk = "ANDROID_HOME"
    rpaths = ("$ORIGIN", "$ORIGIN/../lib")
    runners = ("phone",)
    uses_debian = takes_packages = True
    oldest_python = 13
    wording = Wording(
        name="Android",
        floor="Android {}+",
        versions=_VERSIONS,
        processors={"arm64": "64-bit Arm"},
        pip="25.1",
    )

    @property
    @override
    def runtimes(self) -> tuple[str, ...]:
        return ("compiler-rt", "libgcc")

    @property
    @override
    def wheel_tag(self) -> str:
        return f"android_{self.floor}_arm64_v8a"

    @property
    @override
    def module_triplet(self) -> str:
        return f"{self.arch.machine}-linux-android"

    @override
    def refusals(self, artifacts: tuple[str, ...], toolchain: str) -> Iterator[tuple[str, str]]:
        if not self.floor.isdigit():
            yield "min-os", f"min-os {self.floor} is no API level; write one such as 24"

    @override
    def toolchain(self, folder: Path, tree: Path) -> Toolchain:
        return android.write_toolchain(self.arch, self.floor, folder, tree)

    @override
    def findings(self, binary: Binary, tree: Path) -> Iterator[str]:
        return audit.findings(binary, tree, self)


PLATFORMS = [
    Android(
        name="android-arm64", arch=ARCHES["arm64"], processor="aarch64", machine="AARCH64",
        oldest="24", default_cpus=("android-cortex-a53", "android-cortex-a76"),
    )
]  # fmt: skip
