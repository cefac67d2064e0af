"""Linux with musl, such as Alpine, on every architecture."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import override

from crossdock.hardware.architectures import ARCHES, CPUS
from crossdock.systems.identity import Identity
from crossdock.systems.linux import Linux, named
lazy import crossdock.systems.musllinux.audit as audit
lazy import crossdock.systems.musllinux.pyconfig as pyconfig
lazy from crossdock.formats.binary import Binary
lazy from crossdock.toolchains import musl
lazy from crossdock.toolchains.musl import libraries
lazy from crossdock.toolchains.toolchain import Toolchain


class Musllinux(Linux):
    floor_setting, floor_name = "", "musl"
    libc, installers = "musl", ("sh",)
    runners = ("qemu",)
    compiles_python = True
    wording = replace(Linux.wording, floor="musl {}+ (Alpine)", pip="21.2")
    static_caveat = "with musl, dlopen then always fails"

    @property
    @override
    def promise(self) -> str:
        return "musllinux_1_2"

    @property
    @override
    def module_triplet(self) -> str:
        return self.arch.triplet.replace("gnu", "musl")

    @override
    def module_suffixes(self, abi: str) -> tuple[str, ...]:
        own, *others = super().module_suffixes(abi)
        # CPython learnt to tell musl from glibc in 3.11.
        return (own.replace("musl", "gnu") if abi == "cp310" else own, *others)

    @property
    @override
    def python_macros(self) -> Mapping[str, int | None]:
        return {**super().python_macros, **pyconfig.differences(self.arch)}

    @property
    @override
    def identity(self) -> Identity:
        return Identity(name="Linux", release="6.1.0", results={"platform.libc_ver": ("musl", "1")})

    @property
    @override
    def rust_target(self) -> str:
        return self.arch.rust.replace("gnu", "musl")

    @override
    def refusals(self, artifacts: tuple[str, ...], toolchain: str) -> Iterator[tuple[str, str]]:
        yield from super().refusals(artifacts, toolchain)
        if lacking := [name for name in self.packages if name not in libraries.SOURCES]:
            yield (
                "packages",
                f"Debian builds {', '.join(lacking)} for glibc, and for musl crossdock compiles "
                f"only {', '.join(libraries.SOURCES)}; build it with the project, or use "
                "'builder: cibuildwheel'",
            )

    @override
    def toolchain(self, folder: Path, tree: Path) -> Toolchain:
        return musl.write_toolchain(self.arch, folder, tree, self.packages, self.baseline_flags)

    @override
    def python_toolchain(self, folder: Path, tree: Path) -> Toolchain:
        return musl.write_for_python(self.arch, folder, tree)

    @override
    def library_root(self) -> Path:
        return musl.library_root(self.arch)

    @override
    def unmet_needs(self, binary: Binary, tree: Path) -> Iterator[str]:
        return audit.unmet_needs(binary, tree, self)

    @override
    def findings(self, binary: Binary, tree: Path) -> Iterator[str]:
        return audit.findings(binary, tree, self)


PLATFORMS = [
    Musllinux(
        **named("musl", arch),
        oldest="1.2.3",
        image_floor="1.2.3",
        # This machine has no musl loader, so even its own architecture runs under QEMU.
        default_cpus=tuple(
            name
            for name in arch.tested_on or (cpu.name for cpu in arch.models)
            if CPUS[name].runner in Musllinux.runners
        ),
    )
    for arch in ARCHES.values()
]
