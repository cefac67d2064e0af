"""Reads a file as it was when it was opened, or raises.

It is never mapped: touching a mapped page that the file has lost ends the process.
"""

import os
import threading
import time
import weakref
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

_CLOCK_TICK = 0.016  # seconds; a write this soon after another may get the same timestamp


class ChangedError(ValueError):
    """The file no longer holds what it did."""


class UnchangedFile:
    def __init__(self, path: str) -> None:
        self.path, self.absolute_path = path, Path(path).absolute()
        self._file = open(path, "rb", buffering=0)  # noqa: PTH123, SIM115
        weakref.finalize(self, self._file.close)
        self._seeking = threading.Lock()
        self._status = os.fstat(self._file.fileno())
        self._at_path = True
        self.size = self._status.st_size
        self.version = self.size, self._status.st_mtime_ns
        age = time.time() - max(self._status.st_mtime, self._status.st_ctime)
        if abs(age) < _CLOCK_TICK:
            time.sleep(_CLOCK_TICK - age)

    def read(self, offset: int, size: int, wanted: str) -> NDArray[np.uint8]:
        """The bytes at `offset`. An error calls them `wanted`."""
        data = np.empty(size, np.uint8)
        rest = data.data
        while rest and (count := self._read_into(rest[: 1 << 30], offset + size - len(rest))):
            rest = rest[count:]
        self.check(wanted)  # afterwards, so that a change during the read counts
        if rest:
            raise self._error("cut off", wanted)
        return data

    def check(self, wanted: str) -> None:
        then, was_at_path = self._status, self._at_path
        now = os.fstat(self._file.fileno())
        if (now.st_size, now.st_mtime_ns) != self.version:
            raise self._error("cut off" if now.st_size < self.size else "changed", wanted)
        if now.st_ctime_ns != then.st_ctime_ns:
            # `cp -p` puts the old mtime back, so a new ctime needs some other cause.
            at_path = self.is_at_path()
            if at_path == was_at_path and _attributes(now) == _attributes(then):
                raise self._error("changed", wanted)
            self._status, self._at_path = now, at_path

    def is_at_path(self) -> bool:
        """False once the file is renamed, deleted or replaced."""
        try:
            return os.path.samestat(self.absolute_path.stat(), self._status)
        except OSError:
            return False

    def _read_into(self, buffer: memoryview, offset: int) -> int:
        if hasattr(os, "preadv"):  # a forked child shares the file's position
            return os.preadv(self._file.fileno(), [buffer], offset)
        with self._seeking:
            self._file.seek(offset)
            return self._file.readinto(buffer) or 0

    def _error(self, event: str, wanted: str) -> ChangedError:
        return ChangedError(
            f"{self.path} was {event} after it was opened; load it again to read {wanted}"
        )


def _attributes(status: os.stat_result) -> tuple[int, ...]:
    return status.st_nlink, status.st_mode, status.st_uid, status.st_gid
