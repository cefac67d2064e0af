"""Edits to the symbol tables of zig's runtime libraries, which come in one form only."""

import struct
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import BinaryIO

lazy from elftools.elf.elffile import ELFFile
lazy from elftools.elf.sections import Symbol, SymbolTableSection

from crossdock.fetch import packaged
from crossdock.support import files, process

# Offsets in an Elf64_Sym, and what to write there.
_UNDEFINED = (4, struct.pack("BB18x", 0x10, 0))
_VISIBLE = (5, b"\0")


def leave_libc_to_libc(archive: Path, libc_stubs: Iterable[Path]) -> None:
    """Undefine every symbol of the compiler runtime that the C library has too.

    The runtime is one object with plain copies of memcpy, exp, the stack guard and more. A
    program that needs any helper from it would otherwise get those in place of glibc's own.
    """
    provided: set[str] = set()
    for stub in libc_stubs:
        with stub.open("rb") as library:
            provided.update(symbol.name for symbol in _table(library, ".dynsym").iter_symbols())
    _edit(archive, lambda symbol: symbol.name in provided, _UNDEFINED)


def make_visible(archive: Path) -> None:
    """zig hides all of libc++, so that a shared library made from it would export nothing."""
    _edit(archive, lambda symbol: not symbol.name.startswith("DW.ref."), _VISIBLE)


def _table(stream: BinaryIO, name: str) -> SymbolTableSection:

    section = ELFFile(stream).get_section_by_name(name)
    assert isinstance(section, SymbolTableSection)
    return section


def _edit(archive: Path, chosen: Callable[[Symbol], bool], change: tuple[int, bytes]) -> None:
    with files.scratch_folder() as scratch:
        names = process.query([packaged.zig(), "ar", "t", archive]).splitlines()
        members = []
        for position, name in enumerate(names):
            # Members can share a name, so each comes out on its own.
            folder = files.fresh_folder(scratch / str(position))
            count = str(names[: position + 1].count(name))
            process.query([packaged.zig(), "ar", "xN", count, archive, name], cwd=folder)
            members.append(folder / Path(name).name)
            with members[-1].open("r+b") as stream:
                table = _table(stream, ".symtab")
                for index, symbol in enumerate(list(table.iter_symbols())):
                    if symbol["st_info"]["bind"] != "STB_LOCAL" and chosen(symbol):
                        stream.seek(table["sh_offset"] + index * table["sh_entsize"] + change[0])
                        stream.write(change[1])
        archive.unlink()
        process.run([packaged.zig(), "ar", "qcsD", archive, *members])
