"""What Linux is with either C library."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, ClassVar, override

from crossdock.hardware.architectures import Arch
from crossdock.systems.base import System
from crossdock.systems.wording import Wording
lazy import crossdock.systems.elf_repair as repair
lazy from crossdock.formats.binary import Binary
lazy from crossdock.toolchains.toolchain import Toolchain


class Linux(System):
    os_name = "Linux"
    is_elf = builds_modules = takes_packages = True
    is_portable = False
    rpaths = ("$ORIGIN", "$ORIGIN/../lib")
    family = "linux"
    wording = Wording(
        name="Linux",
        how_to_tell="Run `uname -m` in a terminal. `ldd --version` shows your glibc or musl.",
    )
    static_caveat: ClassVar[str]  # what a program that is linked with -static cannot do

    @property
    @override
    def runtimes(self) -> tuple[str, ...]:
        return (self.floor_name, "libgcc", *["compiler-rt"] * bool(self.arch.cpu_model))

    @property
    def promise(self) -> str:
        """How its wheels' tags start, such as manylinux_2_17."""
        raise NotImplementedError

    def unmet_needs(self, binary: Binary, tree: Path) -> Iterator[str]:
        """The libraries that neither the artifact, the user nor every such system has."""
        raise NotImplementedError

    @property
    @override
    def wheel_tag(self) -> str:
        # The usual tag would promise every CPU. PyPI refuses the plain one; pip prefers any other.
        return f"{'linux' if self.baseline else self.promise}_{self.arch.machine}"

    @property
    def baseline_flags(self) -> list[str]:
        return [f"-march={self.baseline.march}"] if self.baseline else []

    @override
    def refusals(self, artifacts: tuple[str, ...], toolchain: str) -> Iterator[tuple[str, str]]:
        yield from super().refusals(artifacts, toolchain)
        if self.packages and toolchain != "zig":
            yield "packages", "only 'toolchain: zig' takes packages; remove one of them"

    @override
    def repair_archive(self, tree: Path, toolchain: Toolchain) -> None:
        repair.archive(tree, self, toolchain)

    @override
    def repair_wheel(self, path: Path, scratch: Path, toolchain: Toolchain) -> Path:
        return repair.unpacked_wheel(path, scratch, self, toolchain)


def named(family: str, arch: Arch) -> dict[str, Any]:
    """The fields of the platform `family`-`arch` that name it."""
    kind = f"{'32-bit ' * (arch.bits == 32)}{'big-endian ' * (arch.byte_order == 'big')}"
    names = {"name": f"{family}-{arch.name}", "processor": arch.machine}
    return {**names, "arch": arch, "machine": kind + arch.elf}
