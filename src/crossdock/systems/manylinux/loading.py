"""What stops glibc's loader on some system that a row promises, though it works on ours."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from packaging.version import Version

from crossdock.fetch import debian
from crossdock.formats.binary import Binary, parse_elf
from crossdock.hardware.architectures import Arch
from crossdock.systems import elf
from crossdock.systems.base import System

_RELR_SINCE = Version("2.36")
# Every symbol of these has a version, so they provide none that lacks one.
_VERSIONED = re.compile(r"lib(c|m|dl|rt|pthread|util|stdc\+\+|gcc_s|atomic)\.so|ld[-6]")


def findings(binary: Binary, tree: Path, system: System) -> Iterator[str]:
    if binary.is_program or binary.is_library:
        yield from _layout(binary, system)
        yield from _unresolved(binary, tree, system)


def _layout(binary: Binary, system: System) -> Iterator[str]:
    parsed = parse_elf(binary.path)
    stacks = [segment for segment in parsed.segments if segment.type.name == "GNU_STACK"]
    if binary.is_library and not any(segment.flags.value & 1 == 0 for segment in stacks):
        yield "asks for an executable stack, which glibc 2.41 refuses; link it with -z noexecstack"
    yield from elf.small_pages(binary, system)
    packed = elf.packed_relocations(binary)
    is_too_new = packed and binary.needed and Version(system.floor) < _RELR_SINCE
    if is_too_new or packed - {"RELR"}:
        yield f"has packed relocations, which glibc {system.floor} cannot read; link without them"


def _unresolved(binary: Binary, tree: Path, system: System) -> Iterator[str]:
    wanted = elf.unresolved_symbols(binary).difference(binary.python_symbols)
    shipped, exported = elf.shipped(tree) if wanted else (set(), set())
    # Only its own machine knows what a library such as libGL has, or a program that hosts plugins.
    has_others = system.external or any(
        name not in shipped and not _VERSIONED.match(name) for name in binary.needed
    )
    for name in sorted(wanted - exported):
        since = _glibc_symbols(system.arch).get(name)
        if since and since > Version(system.floor):
            yield f"needs {name}, which came with glibc {since}; avoid it or raise 'glibc'"
        elif not since and not has_others:
            yield elf.advice_on_symbol(name, "glibc")


@cache
def _glibc_symbols(arch: Arch) -> dict[str, Version]:
    """Each with the release that added it."""
    root = debian.unpacked(f"glibc for {arch.name}", arch.debian, ["libc6"], debian.TESTING)
    found: dict[str, Version] = {}
    for name in ("libc.so.6", "libm.so.6"):
        parsed = parse_elf(root / "usr/lib" / arch.triplet / name)
        for symbol in parsed.dynamic_symbols:
            version = symbol.symbol_version and symbol.symbol_version.symbol_version_auxiliary
            if version and (number := re.fullmatch(r"GLIBC_([\d.]+)", str(version.name))):
                since = Version(number[1])
                found[str(symbol.name)] = min(since, found.get(str(symbol.name), since))
    return found
