"""Windows 10 and later, through MinGW-w64."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import override

from crossdock.hardware.architectures import ARCHES
from crossdock.systems.base import System
lazy import crossdock.systems.windows.audit as audit
lazy import crossdock.systems.windows.repair as repair
lazy from crossdock.formats import wheel
lazy from crossdock.formats.binary import Binary
lazy from crossdock.toolchains import mingw
lazy from crossdock.toolchains.toolchain import Toolchain


class Windows(System):
    os_name = "Windows"
    is_portable = False
    archive_name = "{name}-{tag}-bin-{id}.zip"
    runners = ("wine",)
    is_always_run_natively = True
    markers = frozendict(sys_platform="win32", platform_system="Windows", os_name="nt")

    @property
    @override
    def runtimes(self) -> tuple[str, ...]:
        return ("compiler-rt", "mingw-w64")

    @property
    @override
    def wheel_tag(self) -> str:
        return f"win_{self.processor.lower()}"

    @override
    def toolchain(self, folder: Path, tree: Path) -> Toolchain:
        return mingw.write_toolchain(self.arch, folder, tree)

    @override
    def repair_archive(self, tree: Path, toolchain: Toolchain) -> None:
        repair.add_libraries(tree, tree / "licenses", self, toolchain)

    @override
    def repair_wheel(self, path: Path, scratch: Path, toolchain: Toolchain) -> Path:
        tree = wheel.unpack(path, scratch)
        repair.add_libraries(tree, wheel.dist_info(tree) / "licenses/bundled", self, toolchain)
        return tree

    @override
    def findings(self, binary: Binary, tree: Path) -> Iterator[str]:
        return audit.findings(binary, tree, self)

    @override
    def variables(self, path: str, home: Path) -> dict[str, str]:
        env = dict.fromkeys(("TEMP", "TMP", "USERPROFILE"), str(home))
        return super().variables(f"{path};{os.environ['SYSTEMROOT']}\\System32", home) | env


PLATFORMS = [
    Windows(
        name="windows-x64", arch=ARCHES["x64"], processor="AMD64", machine="AMD64", oldest="10",
        default_cpus=("wine-x86-64", "wine", "host"), conda="win-64",
        native_runner="windows-2025",
    ),
    Windows(
        name="windows-arm64", arch=ARCHES["arm64"], processor="ARM64", machine="ARM64", oldest="10",
        native_runner="windows-11-arm",
    ),
]  # fmt: skip
