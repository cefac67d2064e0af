"""Trim zig's compiler runtime to what the C library lacks."""

import struct
from collections.abc import Iterable
from pathlib import Path

from crossdock import files, process
from crossdock.toolchains import packaged

# An Elf64_Sym after its name: global, untyped, visible, in no section, no value, no size.
_UNDEFINED = struct.pack("BB18x", 0x10, 0)


def leave_libc_to_libc(archive: Path, libc_stubs: Iterable[Path]) -> None:
    """Undefine every symbol of the runtime that the C library has too.

    The runtime is one object with plain copies of memcpy, exp, the stack guard and more. A
    program that needs any helper from it would otherwise get those in place of glibc's own.
    """
    from elftools.elf.elffile import ELFFile
    from elftools.elf.sections import SymbolTableSection

    def table(elf: ELFFile, name: str) -> SymbolTableSection:
        section = elf.get_section_by_name(name)
        assert isinstance(section, SymbolTableSection)
        return section

    provided: set[str] = set()
    for stub in libc_stubs:
        with stub.open("rb") as library:
            provided.update(s.name for s in table(ELFFile(library), ".dynsym").iter_symbols())
    with files.scratch_folder() as scratch:
        process.run([packaged.zig(), "ar", "x", archive], cwd=scratch)
        members = sorted(scratch.iterdir())
        for member in members:
            member.chmod(0o644)
            with member.open("r+b") as stream:
                symbols = table(ELFFile(stream), ".symtab")
                for index, symbol in enumerate(list(symbols.iter_symbols())):
                    if symbol.name in provided and symbol["st_info"]["bind"] != "STB_LOCAL":
                        stream.seek(symbols["sh_offset"] + index * symbols["sh_entsize"] + 4)
                        stream.write(_UNDEFINED)
        archive.unlink()
        process.run([packaged.zig(), "ar", "rcsD", archive, *members])
