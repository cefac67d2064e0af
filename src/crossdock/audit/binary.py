"""The facts about a binary that the audit needs."""

import re
from dataclasses import dataclass
from pathlib import Path

from crossdock import files

_PYTHON_SYMBOL = re.compile(r"_?Py[A-Z_]")
_OTHER_FORMATS = {b"\xcf\xfa\xed\xfe": "Mach-O", b"MZ\x90\x00": "PE", b"MZx\x00": "PE"}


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
    # Each symbol version that it requires, such as GLIBC_2.28, and one symbol that does.
    symbol_versions: tuple[tuple[str, str], ...] = ()
    python_symbols: tuple[str, ...] = ()  # what it takes from the interpreter
    is_python_module: bool = False


def binaries_in(tree: Path) -> list[Binary]:
    regular = (path for path in files.walk(tree) if path.is_file() and not path.is_symlink())
    return [binary for path in regular if (binary := read(path))]


def read(path: Path) -> Binary | None:
    """None for a file that holds no machine code."""
    with path.open("rb") as stream:
        magic = stream.read(4)
    if magic == b"\x7fELF":
        return _read_elf(path)
    return Binary(path, _OTHER_FORMATS[magic]) if magic in _OTHER_FORMATS else None


def _read_elf(path: Path) -> Binary:
    import lief

    lief.logging.disable()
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
    imports = list(elf.imported_symbols)
    for symbol in imports:
        if version := symbol.symbol_version and symbol.symbol_version.symbol_version_auxiliary:
            versions[str(version.name)] = str(symbol.name)
    kinds = lief.ELF.Header.FILE_TYPE
    is_shared = elf.header.file_type == kinds.DYN
    is_library = is_shared and (elf.has(lief.ELF.DynamicEntry.TAG.SONAME) or not elf.interpreter)
    is_32_bit = elf.header.identity_class == lief.ELF.Header.CLASS.ELF32
    return Binary(
        path,
        "ELF",
        machine=f"{'32-bit ' if is_32_bit else ''}{elf.header.machine_type.name}",
        is_program=elf.header.file_type == kinds.EXEC or (is_shared and not is_library),
        is_library=is_library,
        interpreter=elf.interpreter,
        needed=tuple(map(str, elf.libraries)),
        rpaths=tuple(rpaths),
        symbol_versions=tuple(versions.items()),
        python_symbols=tuple(filter(_PYTHON_SYMBOL.match, (str(s.name) for s in imports))),
        is_python_module=any(
            elf.has_dynamic_symbol(f"{hook}_{path.name.partition('.')[0]}")
            for hook in ("PyInit", "PyModExport")
        ),
    )
