"""Windows 10 and later, through MinGW-w64."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import override

from crossdock.hardware.architectures import ARCHES
from crossdock.systems.base import System
from crossdock.systems.identity import Identity
from crossdock.systems.wording import Wording
lazy import crossdock.systems.windows.audit as audit
lazy import crossdock.systems.windows.python as python
lazy import crossdock.systems.windows.repair as repair
lazy from crossdock.formats.binary import Binary
lazy from crossdock.toolchains import mingw
lazy from crossdock.toolchains.msvc import commands as msvc
lazy from crossdock.toolchains.toolchain import Toolchain


class Windows(System):
    os_name = "Windows"
    family, installers = "windows", ("powershell", "scoop")
    runs_scripts = False
    is_portable = False
    archive_name = "{name}-{tag}-bin-{id}.zip"
    runners = ("wine",)
    is_always_run_natively = True
    path_separator = ";"
    cibuildwheel_host = os_name
    wording = Wording(
        name="Windows",
        floor="Windows {}+",
        processors={"x64": "x64", "x86": "32-bit x86", "arm64": "Arm"},
        how_to_tell="Open Settings, then System, then About, and read the System type.",
    )
    builds_modules = True
    also_takes = ("libffi-dev", "libyaml-dev")
    markers = frozendict(sys_platform="win32", platform_system="Windows", os_name="nt")

    @property
    @override
    def runtimes(self) -> tuple[str, ...]:
        return ("compiler-rt", "mingw-w64")

    @property
    @override
    def wheel_tag(self) -> str:
        return self.python_platform.replace("-", "_")

    @property
    @override
    def python_platform(self) -> str:
        return "win32" if self.arch.bits == 32 else f"win-{self.processor.lower()}"

    @property
    @override
    def identity(self) -> Identity:
        return python.identity(self)

    @property
    @override
    def python_macros(self) -> Mapping[str, int | None]:
        longs = dict.fromkeys(("SIZEOF_LONG", "ALIGNOF_LONG"), 4)
        eights = dict.fromkeys(("SIZEOF_TIME_T", "SIZEOF_LONG_DOUBLE", "ALIGNOF_MAX_ALIGN_T"), 8)
        return {**super().python_macros, **longs, **eights, "SIZEOF_WCHAR_T": 2}

    @override
    def module_suffixes(self, abi: str) -> tuple[str, ...]:
        return (".pyd",) if abi.startswith("abi3") else (f".{abi}-{self.wheel_tag}.pyd", ".pyd")

    @override
    def python_variables(self, abi: str) -> Mapping[str, object]:
        return python.variables(self, abi)

    @override
    def python_dlls(self, abi: str) -> tuple[str, ...]:
        return python.dlls(abi)

    @override
    def completed_pyconfig(self, text: str, abi: str) -> str:
        return python.completed_pyconfig(text, abi)

    @override
    def write_python_compilers(self, folder: Path, tools: Mapping[str, str]) -> Mapping[str, str]:
        msvc.write(folder, tools)
        return {"DISTUTILS_USE_SDK": "1"}  # with it, setuptools takes cl.exe from PATH

    @override
    def toolchain(self, folder: Path, tree: Path) -> Toolchain:
        packages = [name for name in self.packages if name in self.also_takes]
        return mingw.write_toolchain(self.arch, folder, tree, self.is_for_modules, packages)

    @override
    def repair_archive(self, tree: Path, toolchain: Toolchain) -> None:
        repair.add_libraries(tree, tree / "licenses", self, toolchain)

    @override
    def repair_wheel(self, path: Path, scratch: Path, toolchain: Toolchain) -> Path:
        return repair.unpacked_wheel(path, scratch, self, toolchain)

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
        name="windows-x86", arch=ARCHES["x86"], processor="x86", machine="I386", oldest="10",
        native_runner="windows-2025", hosts=("windows-x64",),
    ),
    Windows(
        name="windows-arm64", arch=ARCHES["arm64"], processor="ARM64", machine="ARM64", oldest="10",
        native_runner="windows-11-arm",
    ),
]  # fmt: skip
