"""The facts about a binary that the audit needs."""

import re
from dataclasses import dataclass
from pathlib import Path

from crossdock.support import files
lazy from crossdock.formats.quiet_lief import lief

_PYTHON_SYMBOL = re.compile(r"_?Py[A-Z_]")
# A universal file starts as a Java class does, but has a small count where that has a version.
_MACH_O = re.compile(rb"[\xce\xcf]\xfa\xed\xfe|\xca\xfe\xba\xbe\0\0\0[\x01-\x10]")
_PYTHON_DLL = re.compile(r"python3\d*t?\.dll", re.IGNORECASE)


@dataclass(frozen=True)
class Binary:
    path: Path
    format: str
    machine: str = ""
    is_program: bool = False
    is_library: bool = False
    interpreter: str = ""
    needed: tuple[str, ...] = ()
    rpaths: tuple[str, ...] = ()
    install_name: str = ""  # a Mach-O library's own
    # Each symbol version that it requires, such as GLIBC_2.28, and one symbol that does.
    symbol_versions: tuple[tuple[str, str], ...] = ()
    python_symbols: tuple[str, ...] = ()  # what it takes from the interpreter
    python_dlls: tuple[str, ...] = ()  # those of `needed` that are the interpreter
    python_exports: tuple[str, ...] = ()  # its own names that look like the interpreter's
    is_python_module: bool = False
    build_id: str = ""  # in hexadecimal


def binaries_in(tree: Path) -> list[Binary]:
    regular = (path for path in files.walk(tree) if path.is_file() and not path.is_symlink())
    return [binary for path in regular if (binary := read(path))]


def runnable_in(tree: Path) -> dict[str, Binary]:
    """The programs and libraries, by their paths in `tree`."""
    binaries = (binary for binary in binaries_in(tree) if binary.is_program or binary.is_library)
    return {binary.path.relative_to(tree).as_posix(): binary for binary in binaries}


def read(path: Path) -> Binary | None:
    """None for a file that holds no machine code."""
    with path.open("rb") as stream:
        start = stream.read(64)
        stream.seek(int.from_bytes(start[60:], "little"))
        is_pe = start.startswith(b"MZ") and stream.read(4) == b"PE\0\0"
    if start.startswith(b"\x7fELF"):
        return _read_elf(path)
    if _MACH_O.match(start):
        return _read_mach_o(path)
    return _read_pe(path) if is_pe else None


def _read_mach_o(path: Path) -> Binary:
    parts = lief.MachO.parse(path)
    if not parts or not (first := parts.at(0)):
        return Binary(path, "damaged Mach-O")
    kinds = lief.MachO.Header.FILE_TYPE
    imports = {str(s.name).removeprefix("_"): 0 for part in parts for s in part.imported_symbols}
    exports = (str(symbol.name).removeprefix("_") for symbol in first.exported_symbols)
    own_name = lief.MachO.LoadCommand.TYPE.ID_DYLIB
    return Binary(
        path,
        "Mach-O",
        machine="+".join(part.header.cpu_type.name for part in parts),
        is_program=first.header.file_type == kinds.EXECUTE,
        is_library=first.header.file_type in (kinds.DYLIB, kinds.BUNDLE),
        needed=tuple(library.name for library in first.libraries if library.command != own_name),
        rpaths=tuple(rpath.path for rpath in first.rpaths),
        install_name="".join(each.name for each in first.libraries if each.command == own_name),
        python_symbols=tuple(filter(_PYTHON_SYMBOL.match, imports)),
        python_exports=tuple(filter(_PYTHON_SYMBOL.match, exports)),
        is_python_module=any(first.has_symbol(f"_{hook}") for hook in _module_hooks(path)),
    )


def _read_pe(path: Path) -> Binary:
    if not (pe := lief.PE.parse(path)):
        return Binary(path, "damaged PE")
    is_library = pe.header.has_characteristic(lief.PE.Header.CHARACTERISTICS.DLL)
    pythons = [dll for dll in pe.imports if _PYTHON_DLL.fullmatch(str(dll.name))]
    return Binary(
        path,
        "PE",
        machine=pe.header.machine.name,
        is_program=not is_library,
        is_library=is_library,
        needed=tuple(str(dll.name) for dll in pe.imports),
        python_dlls=tuple(str(dll.name).lower() for dll in pythons),
        python_symbols=tuple(str(entry.name) for dll in pythons for entry in dll.entries),
        is_python_module=any(
            export.name in _module_hooks(path) for export in pe.exported_functions
        ),
    )


def pe_exports(path: Path) -> dict[str, bool]:
    """Each name that a DLL exports, and whether it is that of data."""
    pe = lief.PE.parse(path)
    table = pe.get_export() if pe else None
    if not (pe and table):
        return {}
    runs = lief.PE.Section.CHARACTERISTICS.MEM_EXECUTE
    sections = ((entry.name, pe.section_from_rva(entry.address)) for entry in table.entries)
    return {str(name): not (s and s.has_characteristic(runs)) for name, s in sections}


def parse_elf(path: Path) -> lief.ELF.Binary:
    """All of a file that `read` found to be ELF."""
    elf = lief.ELF.parse(path)
    assert elf
    return elf


def imports_of(elf: lief.ELF.Binary) -> list[lief.ELF.Symbol]:
    """LIEF's own list leaves out symbols with no type, which all are that the linker never saw."""
    return [symbol for symbol in elf.dynamic_symbols if symbol.name and not symbol.shndx]


def _read_elf(path: Path) -> Binary:
    config = lief.ELF.ParserConfig()
    config.parse_symtab_symbols = config.parse_relocations = config.parse_overlay = False
    elf = lief.ELF.parse(path, config)
    if elf is None:
        return Binary(path, "damaged ELF")
    rpaths = [
        folder
        for entry in elf.dynamic_entries
        if isinstance(entry, lief.ELF.DynamicEntryRpath | lief.ELF.DynamicEntryRunPath)
        for folder in entry.paths
    ]
    versions = {
        str(version.name): ""
        for requirement in elf.symbols_version_requirement
        for version in requirement.get_auxiliary_symbols()
    }
    imports = imports_of(elf)
    for symbol in imports:
        if version := symbol.symbol_version and symbol.symbol_version.symbol_version_auxiliary:
            versions[str(version.name)] = str(symbol.name)
    kinds = lief.ELF.Header.FILE_TYPE
    is_shared = elf.header.file_type == kinds.DYN
    # A static PIE has no interpreter either.
    is_library = is_shared and (
        elf.has(lief.ELF.DynamicEntry.TAG.SONAME) or not (elf.interpreter or _is_marked_pie(elf))
    )
    is_32_bit = elf.header.identity_class == lief.ELF.Header.CLASS.ELF32
    is_big = elf.header.identity_data == lief.ELF.Header.ELF_DATA.MSB
    # LIEF's own notes have their bytes swapped in a big-endian file.
    note = elf.get_section(".note.gnu.build-id")
    return Binary(
        path,
        "ELF",
        machine=f"{'32-bit ' * is_32_bit}{'big-endian ' * is_big}{elf.header.machine_type.name}",
        is_program=elf.header.file_type == kinds.EXEC or (is_shared and not is_library),
        is_library=is_library,
        interpreter=elf.interpreter,
        needed=tuple(map(str, elf.libraries)),
        rpaths=tuple(rpaths),
        symbol_versions=tuple(versions.items()),
        python_symbols=tuple(filter(_PYTHON_SYMBOL.match, (str(s.name) for s in imports))),
        python_exports=tuple(
            filter(_PYTHON_SYMBOL.match, (str(s.name) for s in elf.exported_symbols))
        ),
        is_python_module=any(map(elf.has_dynamic_symbol, _module_hooks(path))),
        build_id=bytes(note.content)[16:].hex() if note else "",
    )


def _is_marked_pie(elf: lief.ELF.Binary) -> bool:
    flags = elf.get(lief.ELF.DynamicEntry.TAG.FLAGS_1)
    return isinstance(flags, lief.ELF.DynamicEntryFlags) and flags.has(flags.FLAG.PIE)


def _module_hooks(path: Path) -> list[str]:
    return [f"{hook}_{path.name.partition('.')[0]}" for hook in ("PyInit", "PyModExport")]
