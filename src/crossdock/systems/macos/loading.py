"""Where dyld looks for the libraries that a binary names."""

import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from crossdock.formats.binary import Binary
from crossdock.systems.base import System

_BESIDE = re.compile(r"@(loader|executable)_path(?=/|$)")
_SYSTEM_FOLDERS = ("/usr/lib/", "/System/Library/")


def is_supplied(name: str, system: System) -> bool:
    """By every Mac, or by the row's users."""
    return name.startswith(_SYSTEM_FOLDERS) or system.is_external(PurePosixPath(name).name)


def places(name: str, binary: Binary) -> Iterator[Path]:
    paths = (_expanded(spelling, binary) for spelling in _spellings(name, binary))
    return (path for path in paths if path.is_absolute())


def inside(name: str, binary: Binary, tree: Path) -> Path | None:
    """Where `name` leads, if that is in `tree` wherever `tree` is put."""
    path = _expanded(name, binary).resolve()
    return path if _BESIDE.match(name) and path.is_relative_to(tree) else None


def shipped_copy(name: str, binary: Binary, tree: Path) -> Path | None:
    paths = (inside(spelling, binary, tree) for spelling in _spellings(name, binary))
    return next((path for path in paths if path and path.is_file()), None)


def _spellings(name: str, binary: Binary) -> list[str]:
    return [name, *(name.replace("@rpath", rpath, 1) for rpath in binary.rpaths)]


def _expanded(name: str, binary: Binary) -> Path:
    return Path(_BESIDE.sub(lambda _: str(binary.path.parent), name, count=1))
