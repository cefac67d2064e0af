"""Vendor SDKs that the user has, each named by an environment variable."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from string import Template

from crossdock.hardware.architectures import CPUS
from crossdock.matrix.model import Row
from crossdock.support import files
from crossdock.support.cache.keys import digest
from crossdock.support.environment import why_no_folder
from crossdock.support.errors import InputError
from crossdock.systems import PLATFORMS

NDK = "ANDROID_NDK_ROOT"
_LEADING_VARIABLE = re.compile(r"\$\{?(\w+)\}?/")


def required_by(row: Row) -> list[str]:
    paths = [row.toolchain, *(glob for companion in row.companions for glob in companion.files)]
    named = [match[1] for path in paths if (match := _LEADING_VARIABLE.match(path))]
    named += [NDK] if row.toolchain.lower() == "ndk" else []
    named += [PLATFORMS[row.platform].sdk] if row.platform and row.builder == "cibuildwheel" else []
    of_cpus = (name for cpu in row.smoke.cpus for name in CPUS[cpu].sdks)
    return list(dict.fromkeys(filter(None, [*row.sdks, *named, *of_cpus])))


def missing(row: Row) -> Iterator[str]:
    """Why each of the row's SDKs cannot be used here."""
    return filter(None, map(why_no_folder, required_by(row)))


def require(rows: Iterable[Row]) -> None:
    if lines := dict.fromkeys(f"{row.id}: {reason}" for row in rows for reason in missing(row)):
        advice = "Set each variable to its SDK's folder, or leave the row out with --only."
        raise InputError("\n".join(["an SDK is missing", *lines, advice]))


def environment(row: Row) -> dict[str, str]:
    return {name: str(Path(os.environ[name]).resolve()) for name in required_by(row)}


def fingerprints(row: Row) -> dict[str, str]:
    """For each SDK that runs the checks, a mark that changes when any of its files does."""
    marks = {}
    for name in {name for cpu in row.smoke.cpus for name in CPUS[cpu].sdks}:
        folder = os.environ[name]
        statuses = {str(path): path.lstat() for path in files.walk(Path(folder))}
        marks[name] = digest({path: (s.st_size, s.st_ctime_ns) for path, s in statuses.items()})
    return marks


def split(path: str, row: Row, default: Path) -> tuple[Path, str]:
    """The folder that `path` starts from, an SDK's or `default`, and the rest of it."""
    if named := _LEADING_VARIABLE.match(path):
        return Path(environment(row)[named[1]]), path[named.end() :]
    return default, path


def toolchain_file(row: Row, root: Path) -> Path:
    return Path(*split(row.toolchain, row, root))


def expanded(text: str, row: Row) -> str:
    """`text` with each SDK's `$VARIABLE` replaced by its folder."""
    return Template(text).safe_substitute(environment(row)) if required_by(row) else text
