"""The rules that every system with ELF binaries shares."""

import re
from collections.abc import Collection, Iterator
from functools import lru_cache
from pathlib import Path

from crossdock.formats.binary import Binary, binaries_in, imports_of, parse_elf
from crossdock.systems.base import System

_ORIGIN = re.compile(r"\$(ORIGIN|\{ORIGIN\})(?=/|$)")


def wrong_architecture(binary: Binary, system: System) -> str | None:
    if (binary.format, binary.machine) == ("ELF", system.machine):
        return None
    found = f"{binary.format} {binary.machine}".strip()
    return f"is {found}, the wrong architecture: {system.name} is {system.machine}"


def stray_rpaths(binary: Binary, tree: Path) -> Iterator[str]:
    for rpath in binary.rpaths:
        if not _folder_of(rpath, binary, tree):
            yield f"has the rpath '{rpath}', which leads out of the artifact; start it with $ORIGIN"


def unmet_needs(
    binary: Binary, tree: Path, system: System, everywhere: Collection[str]
) -> Iterator[str]:
    """The libraries that neither the artifact, the user nor every such system has."""
    for name in binary.needed:
        if not (
            name in everywhere or system.is_external(name) or shipped_library(name, binary, tree)
        ):
            yield name


def shipped_library(name: str, user: Binary, tree: Path) -> Path | None:
    folders = filter(None, (_folder_of(rpath, user, tree) for rpath in user.rpaths))
    return next((f / name for f in folders if "/" not in name and (f / name).is_file()), None)


def _folder_of(rpath: str, binary: Binary, tree: Path) -> Path | None:
    folder = Path(_ORIGIN.sub(lambda _: str(binary.path.parent), rpath, count=1)).resolve()
    return folder if _ORIGIN.match(rpath) and folder.is_relative_to(tree) else None


def unresolved_symbols(binary: Binary) -> set[str]:
    """What it must import, with no version that would tie the name to one library."""
    parsed = parse_elf(binary.path)
    return {
        str(symbol.name)
        for symbol in imports_of(parsed)
        if symbol.binding.name != "WEAK"
        and not (symbol.symbol_version and symbol.symbol_version.has_auxiliary_version)
    }


def small_pages(binary: Binary, system: System) -> Iterator[str]:
    parsed, page = parse_elf(binary.path), system.arch.largest_page
    if any(segment.type.name == "LOAD" and segment.alignment < page for segment in parsed.segments):
        yield f"cannot be loaded with {page >> 10} KiB pages; link it with -z max-page-size={page}"


def packed_relocations(binary: Binary) -> set[str]:
    """The tags of its tables of them."""
    parsed = parse_elf(binary.path)
    tags = {entry.tag.name for entry in parsed.dynamic_entries}
    return {tag for tag in tags if tag == "RELR" or tag.startswith("ANDROID_")}


@lru_cache(maxsize=8)
def shipped(tree: Path) -> tuple[set[str], set[str]]:
    """The names of the artifact's files, and all that its binaries export."""
    parsed = (parse_elf(binary.path) for binary in binaries_in(tree) if binary.format == "ELF")
    exported = {str(s.name) for each in parsed for s in each.dynamic_symbols if s.shndx}
    return {path.name for path in tree.rglob("*")}, exported


def advice_on_need(library: str) -> str:
    return (
        f"needs {library}, which is not on its rpath and not on every Linux; ship it with an "
        "$ORIGIN rpath, or list it under 'external-libraries'"
    )


def advice_on_symbol(name: str, libc: str) -> str:
    return (
        f"imports {name}, which neither {libc} nor a shipped binary provides; link its "
        "library, or name what provides it under 'external-libraries'"
    )
