"""Linux with glibc, on every architecture."""

from collections.abc import Iterator
from pathlib import Path
from typing import override

from packaging.version import Version

from crossdock.hardware.architectures import ARCHES
from crossdock.systems.base import System
lazy import crossdock.systems.manylinux.audit as audit
lazy import crossdock.systems.manylinux.repair as repair
lazy from crossdock.fetch import debian
lazy from crossdock.formats.binary import Binary
lazy from crossdock.toolchains import linux
lazy from crossdock.toolchains.linux.system_libraries import system_libraries
lazy from crossdock.toolchains.toolchain import Toolchain

_NEWEST = "2.43"


class Manylinux(System):
    os_name = "Linux"
    is_elf = True
    is_portable = False
    floor_setting = "glibc"
    rpaths = ("$ORIGIN", "$ORIGIN/../lib")
    runners = ("qemu", "ime", "spacemit-qemu")
    can_build = uses_debian = builds_modules = True

    @property
    @override
    def runtimes(self) -> tuple[str, ...]:
        return ("glibc", "libgcc", *["compiler-rt"] * bool(self.arch.cpu_model))

    @property
    @override
    def wheel_tag(self) -> str:
        # manylinux would promise every CPU. PyPI refuses the plain tag, and pip prefers any other.
        kind = "linux" if self.baseline else f"manylinux_{self.floor.replace('.', '_')}"
        return f"{kind}_{self.arch.machine}"

    @property
    @override
    def module_triplet(self) -> str:
        return self.arch.triplet

    @property
    @override
    def rust_target(self) -> str:
        return self.arch.rust

    @property
    @override
    def hosted_runners(self) -> tuple[str, ...]:
        return (*self.runners, "phone", *["wine"] * (self.arch.name == "x64"))

    @property
    @override
    def default_floor(self) -> str:
        return debian.GLIBC[debian.oldest_suite(self.arch.debian)] if self.packages else self.oldest

    @override
    def refusals(self, artifacts: tuple[str, ...], toolchain: str) -> Iterator[tuple[str, str]]:
        yield from super().refusals(artifacts, toolchain)
        if Version(self.floor) > Version(_NEWEST) and toolchain == "zig":
            yield (
                "glibc",
                f"no glibc {self.floor} is at hand to test on; write {_NEWEST} or earlier",
            )
        if self.packages and toolchain != "zig":
            yield "packages", "only 'toolchain: zig' takes packages; remove one of them"

    @override
    def toolchain(self, folder: Path, tree: Path) -> Toolchain:
        libraries = system_libraries(self.arch, self.floor, self.packages)
        flags = [f"-march={self.baseline.march}"] if self.baseline else []
        return linux.write_toolchain(self.arch, self.floor, folder, tree, libraries, flags)

    @override
    def repair_archive(self, tree: Path, toolchain: Toolchain) -> None:
        repair.archive(tree, self, toolchain)

    @override
    def repair_wheel(self, path: Path, scratch: Path, toolchain: Toolchain) -> Path:
        return repair.unpacked_wheel(path, scratch, self, toolchain)

    @override
    def findings(self, binary: Binary, tree: Path) -> Iterator[str]:
        return audit.findings(binary, tree, self)


PLATFORMS = [
    Manylinux(
        name=f"linux-{arch.name}",
        arch=arch,
        processor=arch.machine,
        machine=f"{'32-bit ' * (arch.bits == 32)}{'big-endian ' * (arch.byte_order == 'big')}"
        + arch.elf,
        oldest=arch.glibc,
        default_cpus=arch.tested_on or tuple(cpu.name for cpu in arch.models),
        conda=arch.conda,
        image_floor=arch.image_glibc,
    )
    for arch in ARCHES.values()
]
