"""iOS. Its archive is an xcframework: static libraries for devices and for simulators.

Its wheels are cibuildwheel's, one for each of those.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self, override

from crossdock.hardware.architectures import ARCHES
from crossdock.systems.base import System
from crossdock.systems.wording import Wording
lazy import crossdock.systems.ios.audit as audit
lazy import crossdock.systems.ios.xcframework as xcframework
lazy from crossdock.formats.binary import Binary
lazy from crossdock.toolchains import apple
lazy from crossdock.toolchains.toolchain import Toolchain

_PYTHON_FLOOR = "13.0"


@dataclass(frozen=True, kw_only=True)
class Ios(System):
    is_simulator: bool = False
    is_for_wheels: bool = False

    os_name = "iOS"
    is_portable = False
    archive_name = "{name}-{tag}-{id}.zip"
    runners = ("xcode",)
    floor_variable = "IPHONEOS_DEPLOYMENT_TARGET"
    cibuildwheel_host = "Darwin"
    oldest_python = 13
    wording = Wording(name="iOS", floor="iOS {}+", pip="24.3")

    @property
    @override
    def parts(self) -> tuple[Self, ...]:
        return tuple(
            replace(self, processor=processor, is_simulator=library.is_simulator)
            for library in xcframework.LIBRARIES.values()
            for processor in library.processors
        )

    @property
    @override
    def wheel_variants(self) -> tuple[Self, ...]:
        return tuple(replace(part, is_for_wheels=True) for part in self.parts)

    @override
    def for_python(self, minor: int, is_claimed: bool, uses_rust: bool) -> Self:
        return self if is_claimed else replace(self, floor=_PYTHON_FLOOR)

    @property
    @override
    def wheel_tag(self) -> str:
        major, minor, *_ = f"{self.floor}.0".split(".")
        sdk = "iphonesimulator" if self.is_simulator else "iphoneos"
        return f"ios_{major}_{minor}_{self.processor}_{sdk}"

    @override
    def refusals(self, artifacts: tuple[str, ...], toolchain: str) -> Iterator[tuple[str, str]]:
        if toolchain != "zig":
            yield "toolchain", "an xcframework is built only with 'toolchain: zig'"

    @override
    def toolchain(self, folder: Path, tree: Path) -> Toolchain:
        system = "ios-simulator" if self.is_simulator else "ios"
        return apple.write_toolchain(
            self.processor, system, self.floor, folder, tree, for_xcode=True
        )

    @override
    def assemble(self, installed: Mapping[Self, Path], name: str) -> Path:
        prefixes = {(part.processor, part.is_simulator): path for part, path in installed.items()}
        return xcframework.assemble(prefixes, name)

    @override
    def findings(self, binary: Binary, tree: Path) -> Iterator[str]:
        if self.is_for_wheels:
            return audit.module_findings(binary, self.processor, self.is_simulator, self.floor)
        return audit.findings(binary, self.floor)


PLATFORMS = [
    Ios(
        name="ios",
        arch=ARCHES["arm64"],
        processor="arm64",
        oldest="14.0",
        default_cpus=("xcode",),
        native_runner="macos-15",
    )
]
