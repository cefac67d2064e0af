"""Whether a Mach-O binary will load on every Mac that its row claims."""

import hashlib
import re
import struct
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from packaging.version import Version
lazy import lief

from crossdock.formats.binary import Binary
from crossdock.systems.base import System

_BESIDE = re.compile(r"@(loader|executable)_path(?=/|$)")
_SYSTEM_FOLDERS = ("/usr/lib/", "/System/Library/")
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
    for library in part.libraries:
        if library.command == library.TYPE.ID_DYLIB and not library.name.startswith("@"):
            yield f"has the install name {library.name}; it must start with @rpath"
    yield from _unloadable_libraries(binary, tree, system)
    if machine == "ARM64" and (binary.is_program or binary.is_library):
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
    def inside(name: str) -> Path | None:
        path = Path(_BESIDE.sub(lambda _: str(binary.path.parent), name, count=1)).resolve()
        return path if _BESIDE.match(name) and path.is_relative_to(tree) else None

    for rpath in binary.rpaths:
        if not inside(rpath):
            yield f"has the rpath '{rpath}', which leads out of the artifact; use @loader_path"
    for name in binary.needed:
        places = [name.replace("@rpath", rpath, 1) for rpath in binary.rpaths]
        shipped = any(path and path.is_file() for path in map(inside, [name, *places]))
        file_name = PurePosixPath(name).name
        external = system.is_external(file_name)
        if not (name.startswith(_SYSTEM_FOLDERS) or shipped or external):
            yield (
                f"needs {name}, which is not on its rpath and not on every Mac; ship it with an "
                "@loader_path rpath, or list it under 'external-libraries'"
            )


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
