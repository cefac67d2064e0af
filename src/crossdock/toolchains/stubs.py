"""Stub libraries: ELF files that only list what the system's library of that name exports."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import starmap
from pathlib import Path

from crossdock.fetch import packaged
from crossdock.formats.binary import parse_elf
from crossdock.support import files, process
lazy from crossdock.formats.quiet_lief import lief

_HIDDEN = 0x8000


@dataclass(frozen=True)
class Symbol:
    name: str
    version: str
    size: int = 0  # of a variable; a function has none
    is_default: bool = True  # else only a library that is already linked can use it


def restrict(
    library: Path, path: Path, is_offered: Callable[[Symbol], bool], target: Sequence[str]
) -> None:
    """Write a stub of `library` that offers only some of its symbols to a new link."""
    elf = parse_elf(library)
    entries = (e for e in elf.dynamic_entries if isinstance(e, lief.ELF.DynamicSharedObject))
    symbols = (s if is_offered(s) else replace(s, is_default=False) for s in _exports(elf))
    link(path, symbols, target, str(next(entries).name))


def link(path: Path, symbols: Iterable[Symbol], target: Sequence[str], soname: str = "") -> None:
    """`target` holds clang's flags for the architecture."""
    listed = list(symbols)
    versions = sorted({f"{symbol.version} {{}};\n" for symbol in listed})
    with files.scratch_folder() as scratch:
        (scratch / "stub.s").write_text("".join(starmap(_definition, enumerate(listed))))
        (scratch / "versions").write_text("".join(versions))
        process.run([packaged.zig(), "clang", *target, "-c", "stub.s"], cwd=scratch)
        options = ("-shared", "-soname", soname or path.name, "--version-script=versions")
        process.run([packaged.zig(), "ld.lld", *options, "stub.o", "-o", path], cwd=scratch)


def _definition(number: int, symbol: Symbol) -> str:
    section, kind = (".data", "object") if symbol.size else (".text", "function")
    label, versioned = f"s{number}", f"{symbol.name}{'@' * symbol.is_default}@{symbol.version}"
    return (
        f"{section}\n.balign 16\n.globl {label}\n.type {label}, %{kind}\n"
        f".size {label}, {symbol.size}\n{label}: .zero {symbol.size or 4}\n"
        f".symver {label}, {versioned}, remove\n"
    )


def _exports(elf: lief.ELF.Binary) -> Iterator[Symbol]:
    for symbol in elf.dynamic_symbols:
        version = symbol.symbol_version
        named = version and version.symbol_version_auxiliary
        if symbol.shndx and version and named and symbol.name != named.name:
            size = symbol.size * (symbol.type.name == "OBJECT")
            yield Symbol(str(symbol.name), str(named.name), size, version.value < _HIDDEN)
