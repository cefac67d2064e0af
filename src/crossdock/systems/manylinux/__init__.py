"""Linux with glibc, on every architecture."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import override

from packaging.version import Version

from crossdock.hardware.architectures import ARCHES
from crossdock.systems.linux import Linux, named
lazy import crossdock.systems.manylinux.audit as audit
lazy from crossdock.fetch import debian
lazy from crossdock.fetch.prefetch import prefetching
lazy from crossdock.formats.binary import Binary
lazy from crossdock.toolchains import linux
lazy from crossdock.toolchains.linux import glibc
lazy from crossdock.toolchains.linux.system_libraries import system_libraries
lazy from crossdock.toolchains.toolchain import Toolchain

_NEWEST = "2.43"


class Manylinux(Linux):
    floor_setting = floor_name = libc = "glibc"
    installers = ("sh", "homebrew")
    package_formats = ("deb", "rpm")
    runners = ("qemu", "ime", "spacemit-qemu")
    can_build = uses_debian = True
    wording = replace(Linux.wording, floor="glibc {}+", pip="20.3", later_pips={"riscv64": "24.1"})
    static_caveat = (
        "with glibc, dlopen, iconv and user look-ups then work only on a system that has the same "
        "release of it"
    )

    @property
    @override
    def promise(self) -> str:
        return f"manylinux_{self.floor.replace('.', '_')}"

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

    @override
    def toolchain(self, folder: Path, tree: Path) -> Toolchain:
        with prefetching(lambda: [partial(glibc.dynamic_sysroot, self.arch, self.floor)]):
            libraries = system_libraries(self.arch, self.floor, self.packages)
        flags = self.baseline_flags
        return linux.write_toolchain(self.arch, self.floor, folder, tree, libraries, flags)

    @override
    def unmet_needs(self, binary: Binary, tree: Path) -> Iterator[str]:
        return audit.unmet_needs(binary, tree, self)

    @override
    def findings(self, binary: Binary, tree: Path) -> Iterator[str]:
        return audit.findings(binary, tree, self)


PLATFORMS = [
    Manylinux(
        **named("linux", arch),
        oldest=arch.glibc,
        default_cpus=arch.tested_on or tuple(cpu.name for cpu in arch.models),
        conda=arch.conda,
        image_floor=arch.image_glibc,
    )
    for arch in ARCHES.values()
]
