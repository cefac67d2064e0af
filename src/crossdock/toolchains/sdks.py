"""Vendor SDKs that the user has, each named by an environment variable."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from crossdock.matrix.model import Row
from crossdock.platforms import CPUS

_LEADING_VARIABLE = re.compile(r"\$\{?(\w+)\}?/")


def required_by(row: Row) -> list[str]:
    named = _LEADING_VARIABLE.match(row.toolchain)
    of_cpus = (name for cpu in row.smoke.cpus for name in CPUS[cpu].sdks)
    return list(dict.fromkeys([*row.sdks, *(named.groups() if named else ()), *of_cpus]))


def why_unusable(name: str) -> str | None:
    if not (folder := os.environ.get(name)):
        return f"{name} is not set"
    return None if Path(folder).is_dir() else f"{name} is {folder}, which is not a folder"


def missing(row: Row) -> Iterator[str]:
    """Why each of the row's SDKs cannot be used here."""
    return filter(None, map(why_unusable, required_by(row)))


def environment(row: Row) -> dict[str, str]:
    return {name: str(Path(os.environ[name]).resolve()) for name in required_by(row)}


def toolchain_file(row: Row, root: Path) -> Path:
    """The row's CMake toolchain file, in one of its SDKs or in the project at `root`."""
    if named := _LEADING_VARIABLE.match(row.toolchain):
        return Path(environment(row)[named[1]], row.toolchain[named.end() :])
    return root / row.toolchain
