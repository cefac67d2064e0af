"""Whether a Mach-O binary will load on every Mac that its row claims."""

import hashlib
import re
import struct
from collections.abc import Iterator
from pathlib import Path

from packaging.version import Version

from crossdock.formats.binary import Binary
from crossdock.systems.base import System
from crossdock.systems.macos.loading import inside, is_supplied, shipped_copy
from crossdock.toolchains import apple
lazy from crossdock.formats.quiet_lief import lief

_RELOCATABLE = ("@", "/DLC/")  # the second is delocate's, for a library that is loaded by its path
_WEAK_REFERENCE, _DYNAMIC_LOOKUP = 0x40, 0xFE
# libc++'s headers no longer say which of its parts a system this old lacks.
_CXX_SINCE = {
    "shared_(timed_)?mutex|uncaught_exceptions": "10.12",
    "bad_(optional_access|variant_access|any_cast)": "10.13",
    "(?<=__fs10)filesystem": "10.15",
}
_CODE_DIRECTORY = b"\xfa\xde\x0c\x02"
# From its start: where the hashes lie, their count, the bytes covered, and how they are hashed.
_CODE_DIRECTORY_FIELDS = struct.Struct(">16xI8xIIBBxB")
_HASHES = {1: "sha1", 2: "sha256", 3: "sha256", 4: "sha384"}


def findings(binary: Binary, tree: Path, system: System) -> Iterator[str]:

    machine = system.machine
    if binary.format != "Mach-O" or machine not in binary.machine.split("+"):
        found = f"{binary.format} {binary.machine}".strip()
        yield f"is {found}, the wrong architecture: {system.name} is Mach-O {machine}"
        return
    parts = lief.MachO.parse(binary.path)
    assert parts
    part = next(part for part in parts if part.header.cpu_type.name == machine)
    yield from system_findings(part, "MACOS", system.floor)
    if binary.install_name and not binary.install_name.startswith(_RELOCATABLE):
        yield f"has the install name {binary.install_name}; it must start with @rpath"
    yield from _newer_cxx(part, system.floor)
    if binary.is_python_module or binary.python_symbols:
        yield from _left_to_flat_lookup(part, binary, tree)
    yield from _unloadable_libraries(binary, tree, system)
    if (machine == "ARM64" or part.code_signature) and (binary.is_program or binary.is_library):
        yield from _signature_findings(part, binary.path)


def system_findings(part: lief.MachO.Binary, system: str, floor: str) -> Iterator[str]:
    """`system` is a name of LIEF's, such as MACOS or IOS_SIMULATOR."""
    if build := part.build_version:
        found, oldest = build.platform.name, build.minos
    elif legacy := part.version_min:
        is_mac = legacy.command == legacy.TYPE.VERSION_MIN_MACOSX
        found, oldest = "MACOS" if is_mac else "IOS", legacy.version
    else:
        yield "does not say which system it is for"
        return
    version = "{}.{}".format(*oldest)
    if found != system:
        yield f"is built for {found}, not {system}"
    elif Version(version) > Version(floor):
        yield f"needs version {version} of the system, but the row claims {floor}; raise 'min-os'"


def _unloadable_libraries(binary: Binary, tree: Path, system: System) -> Iterator[str]:
    for rpath in binary.rpaths:
        if not inside(rpath, binary, tree):
            yield f"has the rpath '{rpath}', which leads out of the artifact; use @loader_path"
    for name in binary.needed:
        if not (is_supplied(name, system) or shipped_copy(name, binary, tree)):
            yield (
                f"needs {name}, which is not on its rpath and not on every Mac; ship it with an "
                "@loader_path rpath, or list it under 'external-libraries'"
            )


def _left_to_flat_lookup(part: lief.MachO.Binary, binary: Binary, tree: Path) -> Iterator[str]:
    """The linker takes any name on trust from a module, so a missing one would fail the import."""
    needed = [s for s in part.imported_symbols if not s.description & _WEAK_REFERENCE]
    if part.header.has(part.header.FLAGS.TWOLEVEL):
        names = {str(s.name) for s in needed if s.description >> 8 == _DYNAMIC_LOOKUP}
    else:
        # With -flat_namespace, no name says which library it is from.
        copies = filter(None, (shipped_copy(name, binary, tree) for name in binary.needed))
        parsed = [lief.MachO.parse(path) for path in copies]  # each owns its halves
        libraries = (half for library in parsed for half in library or ())
        names = {str(s.name) for s in needed if not str(s.name).startswith("__Z")}
        names -= {str(s.name) for library in libraries for s in library.exported_symbols}
        names -= apple.system_symbols()
    if missing := sorted({name.removeprefix("_") for name in names} - {*binary.python_symbols}):
        yield (
            f"uses {', '.join(missing[:5])}, which neither Python nor a library that it links "
            "defines; link the library that does"
        )


def _newer_cxx(part: lief.MachO.Binary, floor: str) -> Iterator[str]:
    names = " ".join(str(symbol.name) for symbol in part.imported_symbols)
    for pattern, version in _CXX_SINCE.items():
        if Version(floor) < Version(version) and (found := re.search(pattern, names)):
            yield f"uses C++'s {found[0]}, which came with macOS {version}; raise 'min-os'"


def _signature_findings(part: lief.MachO.Binary, path: Path) -> Iterator[str]:
    """Apple silicon kills a program whose pages do not match the hashes in its signature."""
    signature = bytes(part.code_signature.content) if part.code_signature else b""
    directory = signature[max(signature.find(_CODE_DIRECTORY), 0) :]
    if not directory.startswith(_CODE_DIRECTORY):
        yield "has no code signature, which Apple silicon requires"
        return
    start, count, limit, size, kind, page_bits = _CODE_DIRECTORY_FIELDS.unpack_from(directory)
    with path.open("rb") as stream:
        stream.seek(part.fat_offset)
        for index in range(count):
            page = stream.read(min(1 << page_bits, limit - (index << page_bits)))
            recorded = directory[start + index * size : start + (index + 1) * size]
            if hashlib.new(_HASHES.get(kind, "sha256"), page).digest()[:size] != recorded:
                yield "was changed after it was signed; do not edit or strip it after the link"
                return
