"""Keeping the cache within its size limit."""

import os
import re
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import filelock

from crossdock.support import process
from crossdock.support.cache import store
from crossdock.support.errors import InputError

_DEFAULT_LIMIT = "10GB"
_UNITS = {"k": 10**3, "m": 10**6, "g": 10**9, "t": 10**12}
_SECONDS_BETWEEN_CHECKS = 600
# The limit spares tools, on which runs hold no lock, and logs that a person may be about to read.
_HOURS_IN_USE = {"tools": 24, "uv": 24, "work": 1}
KINDS = {"results": "finished rows", "work": "build trees", "tools": "tools", "uv": "downloads"}


@dataclass(frozen=True)
class Entry:
    kind: str
    path: Path
    size: int


def limit() -> int:
    text = os.environ.get("CROSSDOCK_CACHE_LIMIT") or _DEFAULT_LIMIT
    if not (match := re.fullmatch(r"(\d+(?:\.\d+)?) ?([kmgt])i?b?", text.strip().lower())):
        raise InputError(f"CROSSDOCK_CACHE_LIMIT is {text!r}; write a size such as 500MB or 20GB")
    return int(float(match[1]) * _UNITS[match[2]])


def entries() -> list[Entry]:
    """Least recently used first."""
    root = store.root()
    kinds = {path: kind for kind in KINDS if kind != "uv" for path in root.glob(f"{kind}/*/")}
    kinds |= dict.fromkeys(root.glob("uv/"), "uv")
    kinds = {path: kind for path, kind in kinds.items() if store.is_entry(path)}
    ages = {path: store.last_used(path) for path in kinds}
    sizes = _sizes(list(kinds))
    return [Entry(kinds[p], p, sizes.get(p, 0)) for p in sorted(kinds, key=ages.__getitem__)]


def clean(tools_too: bool) -> int:
    """Gives the bytes freed. What another run has locked is left."""
    chosen = (entry for entry in entries() if tools_too or entry.kind != "tools")
    return sum(entry.size for entry in chosen if _remove_unless_locked(entry.path))


def keep_within_limit() -> None:
    allowed, checked = limit(), store.root() / "checked"
    recent = checked.exists() and time.time() - checked.stat().st_mtime < _SECONDS_BETWEEN_CHECKS
    if recent and checked.read_text() == str(allowed):
        return
    checked.write_text(str(allowed))
    found = entries()
    excess = sum(entry.size for entry in found) - allowed
    for entry in found:
        hours = (time.time() - store.last_used(entry.path)) / 3600
        in_use = hours < _HOURS_IN_USE.get(entry.kind, -1)
        if excess > 0 and not in_use and _remove_unless_locked(entry.path):
            excess -= entry.size


def _sizes(paths: Sequence[Path]) -> dict[Path, int]:
    # du goes on past files that another run removes meanwhile, and then exits with 1.
    sizes: dict[Path, int] = {}
    for start in range(0, len(paths), 500):
        output = process.run(["du", "-sk", "--", *paths[start : start + 500]], check=False).output
        found = re.findall(r"^(\d+)\t(.*)$", output, re.MULTILINE)
        sizes |= {Path(name): int(kibibytes) * 1024 for kibibytes, name in found}
    return sizes


def _remove_unless_locked(path: Path) -> bool:
    owner = path.with_name(path.name.partition("~")[0])
    try:
        with filelock.FileLock(f"{owner}.lock", blocking=False):
            store.remove(path)
    except filelock.Timeout:
        return False
    return True
