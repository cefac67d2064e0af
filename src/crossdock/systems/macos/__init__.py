"""macOS. Its files are audited here, and run on a Mac."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Self, override

from packaging.version import Version

from crossdock.hardware.architectures import ARCHES
from crossdock.systems.base import System
from crossdock.systems.identity import Identity
from crossdock.systems.wording import Wording
lazy import crossdock.systems.macos.audit as audit
lazy import crossdock.systems.macos.fat as fat
lazy import crossdock.systems.macos.pyconfig as pyconfig
lazy import crossdock.systems.macos.repair as repair
lazy from crossdock.formats import wheel
lazy from crossdock.formats.binary import Binary
lazy from crossdock.toolchains import apple
lazy from crossdock.toolchains.toolchain import Toolchain

# From each minor version on, the oldest macOS that python.org's Python starts on.
_PYTHON_FLOORS = {0: "10.9", 12: "10.13", 14: "10.15"}
_RUST_FLOOR = "10.12"
# They choose compiler flags, or edit rpaths, by the system.
_TOLD_TOO = (
    *("Cython.Compiler", "scikit_build_core.settings", "mypy.options"),
    *("mesonpy", "pybind11.setup_helpers", "setuptools_rust"),
    *(f"{name}.compilers.C.unix" for name in ("distutils", "setuptools._distutils")),
    *(f"{name}.unixccompiler" for name in ("distutils", "setuptools._distutils")),
)


def _latest(*versions: str) -> str:
    return max(versions, key=Version)


class MacOS(System):
    os_name = "Darwin"
    family, installers = "macos", ("sh", "homebrew")
    is_portable = False
    floor_variable = "MACOSX_DEPLOYMENT_TARGET"
    rpaths = ("@loader_path", "@loader_path/../lib")
    is_always_run_natively = True
    builds_modules = True
    also_takes = ("libffi-dev", "libyaml-dev")
    cibuildwheel_host = os_name
    wording = Wording(
        name="macOS",
        floor="macOS {}+",
        processors={"arm64": "Apple Silicon", "x64": "Intel"},
        how_to_tell="Open About This Mac in the Apple menu. A chip such as Apple M1 is Apple "
        "Silicon. An older Mac names an Intel processor.",
        pip="20.3",
    )
    module_link_flags = "-bundle -undefined dynamic_lookup"
    markers = frozendict(sys_platform="darwin", platform_system="Darwin")

    @property
    def _release(self) -> tuple[int, int]:
        return Version(self.floor).major, Version(self.floor).minor

    @property
    @override
    def default_floor(self) -> str:
        return _latest(self.oldest, "10.15")

    @override
    def for_python(self, minor: int, is_claimed: bool, uses_rust: bool) -> Self:
        floors = [floor for first, floor in _PYTHON_FLOORS.items() if minor >= first]
        floors += [_RUST_FLOOR] * uses_rust
        return replace(self, floor=_latest(self.floor if is_claimed else self.oldest, *floors))

    @property
    @override
    def runtimes(self) -> tuple[str, ...]:
        return ("compiler-rt",)

    @property
    @override
    def wheel_tag(self) -> str:
        # From macOS 11 on, tags name only major versions, so 13.3 has to claim 14.0.
        major, minor = self._release
        version = f"{major}_{minor}" if major == 10 else f"{major + bool(minor)}_0"
        return f"macosx_{version}_{self.processor}"

    @property
    @override
    def module_triplet(self) -> str:
        return "darwin"

    @property
    @override
    def python_platform(self) -> str:
        return "macosx-{}.{}-{}".format(*self._release, self.processor)

    @property
    @override
    def python_macros(self) -> Mapping[str, int | None]:
        return pyconfig.macros(super().python_macros, is_arm=self.arch.name == "arm64")

    @property
    @override
    def rust_target(self) -> str:
        return f"{self.arch.machine}-apple-darwin"

    @property
    @override
    def identity(self) -> Identity:
        """The oldest Mac that the row claims."""
        major, minor = self._release
        kernel = minor + 4 if major == 10 else major + 9 if major < 26 else major - 1
        return Identity(
            name=self.os_name,
            release=f"{kernel}.0.0",
            values={"sys.platform": "darwin"},
            results={"platform.mac_ver": (f"{major}.{minor}", ("", "", ""), self.processor)},
            libraries=_TOLD_TOO,
            variables={
                self.floor_variable: f"{major}.{minor}",
                "ARCHFLAGS": f"-arch {self.processor}",
            },
        )

    @property
    @override
    def hosted_runners(self) -> tuple[str, ...]:
        return ("xcode",)

    @override
    def toolchain(self, folder: Path, tree: Path) -> Toolchain:
        packages = [name for name in self.packages if name in self.also_takes]
        return apple.write_toolchain(
            self.processor, "macos", self.floor, folder, tree, packages=packages
        )

    @override
    def advice(self, output: str) -> str | None:
        return apple.advice(output, self.floor)

    @override
    def repair_archive(self, tree: Path, toolchain: Toolchain) -> None:
        repair.free_from_prefix(tree)
        toolchain.notices.copy((), tree / "licenses")

    @override
    def repair_wheel(self, path: Path, scratch: Path, toolchain: Toolchain) -> Path:
        tree = wheel.unpack(path, scratch)
        if toolchain.build_tree:
            repair.bundle_libraries(tree, self, [toolchain.build_tree])
        toolchain.notices.copy((), wheel.dist_info(tree) / "licenses/bundled")
        return tree

    @override
    def findings(self, binary: Binary, tree: Path) -> Iterator[str]:
        return audit.findings(binary, tree, self)


class Universal(MacOS):
    """Built once for each architecture, so that no build system has to know of fat files."""

    @property
    @override
    def parts(self) -> tuple[Self, ...]:
        chosen: dict[str, Any] = {"external": self.external, "packages": self.packages}
        halves = (replace(h, floor=_latest(h.oldest, self.floor)) for h in _HALVES)
        return tuple(replace(half, **chosen) for half in halves)  # type: ignore[misc]

    @override
    def refusals(self, artifacts: tuple[str, ...], toolchain: str) -> Iterator[tuple[str, str]]:
        if toolchain != "zig":
            yield "toolchain", "universal files are built only with 'toolchain: zig'"

    @override
    def assemble(self, installed: Mapping[Self, Path], name: str) -> Path:
        return fat.join_trees({part.processor: tree for part, tree in installed.items()})

    @override
    def repair_wheel(self, path: Path, scratch: Path, toolchain: Toolchain) -> Path:
        return wheel.unpack(path, scratch)  # each half has been repaired

    @override
    def findings(self, binary: Binary, tree: Path) -> Iterator[str]:
        found = (text for part in self.parts for text in part.findings(binary, tree))
        return iter(dict.fromkeys(found))


_HALVES = (
    MacOS(
        name="macos-arm64", arch=ARCHES["arm64"], processor="arm64", machine="ARM64",
        oldest="11.0", native_runner="macos-15",
    ),
    MacOS(
        name="macos-x64", arch=ARCHES["x64"], processor="x86_64", machine="X86_64",
        oldest="10.9", native_runner="macos-15-intel",
    ),
)  # fmt: skip
PLATFORMS = [
    *_HALVES,
    Universal(
        name="macos-universal", arch=ARCHES["arm64"], processor="universal2", oldest="10.9",
        native_runner="macos-15", hosts=tuple(half.name for half in _HALVES),
    ),
]  # fmt: skip
