"""Whether a binary will load on every Android that its row claims."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from packaging.version import Version
lazy from auditwheel.architecture import Architecture
lazy from auditwheel.libc import Libc
lazy from auditwheel.policy import WheelPolicies

from crossdock.formats import wheel
from crossdock.formats.binary import Binary, imports_of, parse_elf, read
from crossdock.hardware import hexagon
from crossdock.systems import elf
from crossdock.systems.android import dsp
from crossdock.systems.base import System

LINKER = "/system/bin/linker64"
_PAGE = 16 * 1024
_ELF_TLS_SINCE = Version("29")
_TLS_ALIGNMENT = 64
_BIONIC = {"libc.so", "libm.so", "libdl.so"}
# Bionic marks each function with the release that added it.
_API_OF_VERSION = {
    "LIBC": 21,
    **{f"LIBC_{letter}": api for letter, api in (("N", 24), ("O", 26), ("OMR1", 27))},
    **{f"LIBC_{letter}": api for api, letter in enumerate("PQRS", 28)},
    **{f"LIBC_{letter}": api for api, letter in enumerate("TUV", 33)},
}


def findings(binary: Binary, tree: Path, system: System) -> Iterator[str]:
    if binary.machine == hexagon.MACHINE:
        yield from dsp.findings(binary.path)
    elif wrong := elf.wrong_architecture(binary, system):
        yield wrong
    elif foreign := _other_libc(binary):
        yield f"is linked against another C library than Android's ({foreign})"
    else:
        yield from _layout(binary)
        yield from _thread_local_storage(binary, system.floor)
        yield from elf.stray_rpaths(binary, tree)
        for name in elf.unmet_needs(binary, tree, system, _provided(tree, system.floor)):
            yield (
                f"needs {name}, which is not on its rpath and not on every Android; ship it with "
                "an $ORIGIN rpath, or open it with dlopen"
            )
        yield from _too_new_symbols(binary, system.floor)
        yield from _unprovided_imports(binary, tree)


def _other_libc(binary: Binary) -> str | None:
    if binary.interpreter not in ("", LINKER):
        return binary.interpreter
    return next((name for name in binary.needed if name.startswith(("libc.so.", "libc.mu"))), None)


def _layout(binary: Binary) -> Iterator[str]:
    parsed = parse_elf(binary.path)
    loads = [segment for segment in parsed.segments if segment.type.name == "LOAD"]
    if (alignment := min((segment.alignment for segment in loads), default=_PAGE)) < _PAGE:
        yield (
            f"is aligned to {alignment} bytes, so phones with 16 KiB pages cannot load it; link "
            f"it with -z max-page-size={_PAGE}"
        )
    if binary.interpreter and parsed.header.file_type.name == "EXEC":
        yield "is not position-independent, which Android requires; link it with -pie"


def _thread_local_storage(binary: Binary, api: str) -> Iterator[str]:
    parsed = parse_elf(binary.path)
    segments = [segment for segment in parsed.segments if segment.type.name == "TLS"]
    relocations = (*parsed.dynamic_relocations, *parsed.pltgot_relocations)
    kinds = {entry.type.name for entry in relocations if "TLS" in entry.type.name}
    if (segments or kinds) and Version(api) < _ELF_TLS_SINCE:
        yield (
            f"uses ELF TLS, which came with API {_ELF_TLS_SINCE}; compile it with -femulated-tls "
            "or raise 'min-os'"
        )
    if binary.is_program:
        for alignment in (s.alignment for s in segments if s.alignment < _TLS_ALIGNMENT):
            yield (
                f"has a TLS segment aligned to {alignment} bytes, and Android aborts a program "
                f"below {_TLS_ALIGNMENT}; link it with the start-up files of API 29 or later"
            )
    elif any("TPREL" in kind and "DTPREL" not in kind for kind in kinds):
        yield (
            "uses initial-exec TLS, which Android's dlopen refuses; remove -ftls-model and the "
            "tls_model attribute"
        )


def _too_new_symbols(binary: Binary, api: str) -> Iterator[str]:
    for version, symbol in binary.symbol_versions:
        if version.startswith("LIBC") and Version(str(_API_OF_VERSION.get(version, 36))) > Version(
            api
        ):
            yield f"needs {symbol}@{version}, newer than API {api}; avoid it or raise 'min-os'"


def _unprovided_imports(binary: Binary, tree: Path) -> Iterator[str]:
    """Bionic's own functions carry a version, so any other has to come from a shipped library."""
    parsed = parse_elf(binary.path)
    wanted = {
        str(symbol.name)
        for symbol in imports_of(parsed)
        if symbol.binding.name != "WEAK"
        and not (symbol.symbol_version and symbol.symbol_version.has_auxiliary_version)
    }
    waiting, seen = [binary], set(_BIONIC)
    while waiting and wanted:
        user = waiting.pop()
        for name in set(user.needed) - seen:
            seen.add(name)
            path = elf.shipped_library(name, user, tree)
            if not path or not (library := read(path)) or library.format != "ELF":
                return  # only the phone knows what that library has
            exporter = parse_elf(path)
            wanted -= {str(symbol.name) for symbol in exporter.exported_symbols}
            waiting.append(library)
    for name in sorted(wanted):
        yield f"imports {name}, which neither Android's C library nor a shipped library provides"


def _provided(tree: Path, api: str) -> set[str]:
    """The system's libraries, and for a wheel those of the Python that loads it."""
    system = {name for name in _allowed_libraries(api) if "_python" not in name}
    if not any(tree.glob("*.dist-info")):
        return system
    minors = re.findall(r"cp3(\d+)-", str(wheel.headers(wheel.dist_info(tree) / "WHEEL")))
    pythons = ("libpython3.so", *(f"libpython3.{minor}.so" for minor in minors))
    return {*_allowed_libraries(api), *pythons} if minors else system


@cache
def _allowed_libraries(api: str) -> frozenset[str]:

    name = Path(f"any-0-py3-none-android_{api}_arm64_v8a.whl")
    policies = WheelPolicies(libc=Libc.ANDROID, arch=Architecture.aarch64, wheel_fn=name)
    return frozenset(policies.highest.whitelist)
