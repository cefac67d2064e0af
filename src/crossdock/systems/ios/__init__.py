"""iOS. Its archive is an xcframework: static libraries for devices and for simulators."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self, override

from crossdock.hardware.architectures import ARCHES
from crossdock.systems.base import System
lazy import crossdock.systems.ios.audit as audit
lazy import crossdock.systems.ios.xcframework as xcframework
lazy from crossdock.formats.binary import Binary
lazy from crossdock.toolchains import apple
lazy from crossdock.toolchains.toolchain import Toolchain


@dataclass(frozen=True, kw_only=True)
class Ios(System):
    is_simulator: bool = False

    os_name = "iOS"
    is_portable = False
    archive_name = "{name}-{tag}-{id}.zip"
    runners = ("xcode",)

    @property
    @override
    def parts(self) -> tuple[Self, ...]:
        return tuple(
            replace(self, processor=processor, is_simulator=library.is_simulator)
            for library in xcframework.LIBRARIES.values()
            for processor in library.processors
        )

    @override
    def refusals(self, artifacts: tuple[str, ...], toolchain: str) -> Iterator[tuple[str, str]]:
        if "wheel" in artifacts:
            yield "artifacts", "ios makes an xcframework, no wheel; set 'artifacts: archive'"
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
