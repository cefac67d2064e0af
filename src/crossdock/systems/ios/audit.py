"""Whether a library holds what its folder of the xcframework, or its wheel's tag, says."""

from collections.abc import Iterator

from packaging.version import Version

from crossdock.formats import universal
from crossdock.formats.binary import Binary
from crossdock.systems.ios.xcframework import LIBRARIES
from crossdock.systems.macos.audit import system_findings
lazy from crossdock.formats.quiet_lief import lief

_ARCHIVE_MAGIC = b"!<arch>\n"
_MEMBER_HEADER = 60
_FIRST_ARM_SIMULATOR = "14.0"


def findings(binary: Binary, floor: str) -> Iterator[str]:

    if not (library := LIBRARIES.get(binary.path.parent.name)):
        yield "is machine code outside the xcframework's libraries"
        return
    parts = universal.split(binary.path.read_bytes())
    for wanted, data in zip(library.processors, parts, strict=True):
        system = "IOS_SIMULATOR" if library.is_simulator else "IOS"
        for name, content in _objects(data):
            parsed = lief.MachO.parse(content)
            if not parsed or not (part := parsed.at(0)):
                yield f"holds {name}, which is not a Mach-O object; turn link-time optimisation off"
            elif (arch := part.header.cpu_type.name.lower()) != wanted:
                yield f"holds {name}, which is {arch}, the wrong architecture for {wanted}"
            else:
                found = system_findings(part, system, floor)
                yield from (f"holds {name}, which {finding}" for finding in found)


def module_findings(binary: Binary, wanted: str, is_simulator: bool, floor: str) -> Iterator[str]:
    if (binary.format, binary.machine.lower()) != ("Mach-O", wanted):
        yield f"is {binary.format} {binary.machine}, the wrong architecture for {wanted}"
        return
    if is_simulator and wanted == "arm64":
        floor = max(floor, _FIRST_ARM_SIMULATOR, key=Version)
    parts = lief.MachO.parse(binary.path)  # it owns each part, so it has to outlive them
    for part in parts or ():
        yield from system_findings(part, "IOS_SIMULATOR" if is_simulator else "IOS", floor)


def _objects(library: bytes) -> Iterator[tuple[str, bytes]]:
    """The members of a BSD archive, which keeps each name in front of the member's content."""
    offset = len(_ARCHIVE_MAGIC)
    while header := library[offset : offset + _MEMBER_HEADER]:
        name_size, size = int(header[:16].removeprefix(b"#1/")), int(header[48:58])
        member = library[offset + _MEMBER_HEADER : offset + _MEMBER_HEADER + size]
        name = member[:name_size].rstrip(b"\0").decode(errors="replace")
        if not name.startswith("__.SYMDEF"):
            yield name, member[name_size:]
        offset += _MEMBER_HEADER + size + size % 2
