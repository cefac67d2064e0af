"""What simulators count. Each adds to files of 8 bytes, one a counter, in a folder it is told."""

import sys
from collections.abc import Iterable, Mapping
from pathlib import Path

from crossdock.matrix.model import Smoke
from crossdock.support.errors import CrossdockError


def environment(folder: Path) -> dict[str, str]:
    return {"CROSSDOCK_COUNTS": str(folder)}


def read(folder: Path, names: Iterable[str]) -> dict[str, int]:
    found = {path.name: path.read_bytes() for path in folder.iterdir()}
    return {name: int.from_bytes(found.get(name, b""), sys.byteorder) for name in names}


def require(smoke: Smoke, counts: Mapping[str, int]) -> None:
    for name, count in counts.items():
        if name in smoke.must_count and not count:
            raise CrossdockError(f"the row requires {name}, but the simulator counted none")
        if name in smoke.must_not_count and count:
            raise CrossdockError(f"the row forbids {name}, but the simulator counted {count}")
