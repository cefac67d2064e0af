"""Whether a binary will load on every Linux with musl 1.2."""

import re
from collections.abc import Iterator
from pathlib import Path

lazy from auditwheel.architecture import Architecture
lazy from auditwheel.libc import Libc
lazy from auditwheel.policy import WheelPolicies

from crossdock.formats.binary import Binary, parse_elf
from crossdock.systems import elf
from crossdock.systems.base import System
from crossdock.toolchains.musl import libc

_GLIBC = re.compile(r"lib(c|m)\.so\.6|lib(dl|pthread|rt|util)\.so\.\d|ld-linux|ld64\.so|GLIBC_")
# Relocations that fix a thread-local variable's place at start-up: the initial-exec model's.
_STATIC_TLS = re.compile(r"TPOFF|_TPREL")


def findings(binary: Binary, tree: Path, system: System) -> Iterator[str]:
    if wrong := elf.wrong_architecture(binary, system):
        yield wrong
        return
    names = (Path(binary.interpreter).name, *binary.needed, *dict(binary.symbol_versions))
    if glibc := next(filter(_GLIBC.match, names), None):
        yield f"is linked against glibc ({glibc}), which {system.name} does not have"
        return
    if binary.interpreter not in ("", loader := f"/lib/{libc.loader_name(system.arch)}"):
        yield f"is started by {binary.interpreter}, and not by musl's {loader}"
    if binary.is_program or binary.is_library:
        yield from elf.small_pages(binary, system)
        yield from _relocations(binary)
        yield from _unresolved(binary, tree, system)
    yield from elf.stray_rpaths(binary, tree)
    yield from map(elf.advice_on_need, unmet_needs(binary, tree, system))


def unmet_needs(binary: Binary, tree: Path, system: System) -> Iterator[str]:
    arch = Architecture(system.arch.machine)
    policy = WheelPolicies(libc=Libc.MUSL, arch=arch, musl_policy="musllinux_1_2").highest
    # Other toolchains name the C library so, and musl's loader takes that for itself too.
    everywhere = {*policy.whitelist, "libc.so", libc.loader_name(system.arch)}
    return elf.unmet_needs(binary, tree, system, everywhere)


def _relocations(binary: Binary) -> Iterator[str]:
    parsed = parse_elf(binary.path)
    kinds = {str(relocation.type) for relocation in parsed.relocations}
    has_ifunc = any(symbol.type.name == "GNU_IFUNC" for symbol in parsed.dynamic_symbols)
    if has_ifunc or any("IRELATIVE" in kind for kind in kinds):
        yield "has an ifunc, which musl cannot resolve; choose the function through a pointer"
    if binary.is_python_module and any(map(_is_static_tls, kinds)):
        yield "has initial-exec TLS, which musl's dlopen refuses; use -ftls-model=global-dynamic"
    if binary.needed and elf.packed_relocations(binary):
        yield "has packed relocations, which musl 1.2.3 cannot read; link without them"


def _is_static_tls(kind: str) -> bool:
    return bool(_STATIC_TLS.search(kind)) and "DTP" not in kind


def _unresolved(binary: Binary, tree: Path, system: System) -> Iterator[str]:
    """musl binds every symbol as it loads, so one that is missing stops even an import."""
    wanted = elf.unresolved_symbols(binary) - {*binary.python_symbols} - libc.exports(system.arch)
    shipped, exported = elf.shipped(tree) if wanted else (set(), set())
    has_others = system.external or any(
        name not in shipped and not name.startswith(("libc.", "ld-musl")) for name in binary.needed
    )
    for name in sorted(wanted - exported):
        if since := libc.TOO_NEW.get(name):
            yield f"needs {name}, which came with musl {since}, later than {system.floor}; avoid it"
        elif not has_others:
            yield elf.advice_on_symbol(name, "musl")
