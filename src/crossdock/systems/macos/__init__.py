"""macOS. Its files are audited here, and run on a Mac."""

from collections.abc import Iterator
from pathlib import Path
from typing import override

from crossdock.hardware.architectures import ARCHES
from crossdock.systems.base import System
from crossdock.systems.identity import Identity
lazy import crossdock.systems.macos.audit as audit
lazy from crossdock.formats.binary import Binary
lazy from crossdock.toolchains import apple
lazy from crossdock.toolchains.toolchain import Toolchain


class MacOS(System):
    os_name = "Darwin"
    is_portable = False
    rpaths = ("@loader_path", "@loader_path/../lib")
    is_always_run_natively = True
    markers = frozendict(sys_platform="darwin", platform_system="Darwin")

    @property
    @override
    def runtimes(self) -> tuple[str, ...]:
        return ("compiler-rt",)

    @property
    @override
    def wheel_tag(self) -> str:
        # From macOS 11 on, tags name only major versions, so 13.3 has to claim 14.0.
        major, minor = (int(part) for part in f"{self.floor}.0".split(".")[:2])
        version = f"{major}_{minor}" if major == 10 else f"{major + bool(minor)}_0"
        return f"macosx_{version}_{self.processor}"

    @property
    @override
    def identity(self) -> Identity:
        """The oldest Mac that the row claims."""
        major, minor = (int(part) for part in f"{self.floor}.0".split(".")[:2])
        kernel = minor + 4 if major == 10 else major + 9 if major < 26 else major - 1
        return Identity(
            name=self.os_name,
            release=f"{kernel}.0.0",
            values={"sys.platform": "darwin"},
            results={"platform.mac_ver": (f"{major}.{minor}", ("", "", ""), self.processor)},
        )

    @property
    @override
    def hosted_runners(self) -> tuple[str, ...]:
        return ("xcode",)

    @override
    def toolchain(self, folder: Path, tree: Path) -> Toolchain:
        return apple.write_toolchain(self.processor, "macos", self.floor, folder, tree)

    @override
    def findings(self, binary: Binary, tree: Path) -> Iterator[str]:
        return audit.findings(binary, tree, self)


PLATFORMS = [
    MacOS(
        name=f"macos-{arch}", arch=ARCHES[arch], processor=own, machine=own.upper(), oldest=floor,
        native_runner=runner,
    )
    for arch, own, floor, runner in (
        ("arm64", "arm64", "11.0", "macos-15"), ("x64", "x86_64", "10.15", "macos-15-intel")
    )
]  # fmt: skip
