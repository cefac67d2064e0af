"""System libraries for musl: zlib, which every musllinux system has, and those that a row names."""

from collections.abc import Sequence
from pathlib import Path

from crossdock.hardware.architectures import Arch
from crossdock.toolchains import compiled_libraries
from crossdock.toolchains.compiled_libraries import Target, WriteToolchain
from crossdock.toolchains.linux.system_libraries import ZLIB, SystemLibraries

SOURCES = compiled_libraries.SOURCES


def system_libraries(arch: Arch, named: Sequence[str], write: WriteToolchain) -> SystemLibraries:
    return compiled_libraries.system_libraries(Target(f"musl-{arch.name}", write), named, ZLIB)


def root(arch: Arch, name: str, write: WriteToolchain) -> Path:
    return compiled_libraries.root(Target(f"musl-{arch.name}", write), name)
