"""Whether a phone's DSP will load a library, and whether its loops are sound."""

from collections.abc import Iterator
from pathlib import Path

lazy from elftools.elf.elffile import ELFFile
lazy from elftools.elf.relocation import RelocationSection

from crossdock.formats.binary import imports_of, parse_elf
from crossdock.hardware.hexagon import SERVICES
from crossdock.toolchains.hexagon import machine_code

_RELOCATIONS = {6, 33, 34, 35}  # a plain address, GLOB_DAT, JMP_SLOT and RELATIVE
_SYSTEM_LIBRARIES = {"libc.so", "libgcc.so"}


def findings(path: Path) -> Iterator[str]:

    yield from machine_code.inspect(path).strict_findings()
    with path.open("rb") as stream:
        elf = ELFFile(stream)
        loads = [segment.header for segment in elf.iter_segments("PT_LOAD")]
        tables = (table for table in elf.iter_sections() if isinstance(table, RelocationSection))
        types = {entry["r_info_type"] for table in tables for entry in table.iter_relocations()}
    if len(loads) != 2 or (loads[1].p_offset | loads[1].p_vaddr) % 4096:
        yield f"has {len(loads)} LOAD segments; a DSP takes two, the second on a 4 KiB line"
    for number in sorted(types - _RELOCATIONS):
        yield f"has a relocation of type {number}, which a DSP is not known to apply"
    parsed = parse_elf(path)
    for name in sorted(set(map(str, parsed.libraries)) - _SYSTEM_LIBRARIES):
        yield f"needs {name}, which a DSP lacks; link it statically"
    for symbol in imports_of(parsed):
        if symbol.binding.name != "WEAK" and symbol.name not in SERVICES:
            yield f"imports {symbol.name!s}, which not every DSP has; define it, or declare it weak"
