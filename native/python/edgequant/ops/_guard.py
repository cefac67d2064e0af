"""Notices NumPy at work on the caller's own arrays while a list is recorded.

NumPy runs at once and the list runs later, so the two would happen in the wrong order. A plain
array has no hooks, so this goes by what it holds:

- A checksum shows a write to an array that an operator has used.
- What an operator will write holds a signalling NaN until the block ends. Arithmetic on that
  traps, and a copy of it is recognised when it is passed in.
"""

import math
import zlib
from itertools import count
from typing import Any

import numpy as np

from .._arrays import address
from ._encoding import Array

# By item size: the bits of a float's exponent, and how far its mantissa outreaches float16's.
_FLOATS = {2: (0x1F << 10, 0), 4: (0xFF << 23, 13), 8: (0x7FF << 52, 42)}
_QUIET = 1 << 9  # in float16; the payload has the bits below it, which every conversion keeps
_serial = count()


def early_read_error() -> RuntimeError:
    return RuntimeError(
        "NumPy read an array that a recorded operator has yet to write. Inside `with record()`, "
        "use edgequant.ops on it (ops.add, ops.copy), or take a view that needs no copy"
    )


class Guard:
    def __init__(self) -> None:
        self._watched: dict[object, tuple[Array, int]] = {}  # with checksums, by layout
        self._saved: list[tuple[Array, Any, Array]] = []  # bits, where, and what was there
        # It varies, so that np.empty does not bring back an earlier recording's.
        self._payload = 1 + next(_serial) % (_QUIET - 1)

    @property
    def has_marks(self) -> bool:
        return bool(self._saved)

    def read(self, array: Array) -> None:
        """Note an operator's input."""
        if self._saved and not any(np.may_share_memory(array, bits) for bits, *_ in self._saved):
            self.refuse_marked(array)
        self._watch(array)

    def write(self, array: Array, rows: Array | None) -> None:
        """Note an operator's output: all of it, or only some rows."""
        touched = {k: w for k, w in self._watched.items() if np.may_share_memory(w[0], array)}
        for watched in touched.values():
            _verify(*watched)
        bits = _bits(array)
        where: Any = ...
        if rows is not None:
            where = ..., rows[(rows >= 0) & (rows < array.shape[-2])], slice(None)
        self._saved.append((bits, where, bits[where].copy()))
        bits[where] = self._mark(array.itemsize)
        for changed in {**{k: w[0] for k, w in touched.items()}, _key(array): array}.values():
            self._watched[_key(changed)] = changed, _checksum(changed)

    def refuse_marked(self, array: Array) -> None:
        """Raise if an array holds values that were taken from an output."""
        if not self._saved or array.dtype.kind != "f" or array.itemsize not in _FLOATS:
            return
        size, unsigned = array.itemsize, np.dtype(f"u{array.itemsize}").type
        ignored = unsigned(1 << (8 * size - 1) | _QUIET << _FLOATS[size][1])
        mark = unsigned(self._mark(size)) | ignored
        # Some functions, such as max and tanh, neither trap nor keep a NaN's payload.
        all_nan = array.size and math.isnan(array.flat[0]) and np.isnan(array).all()
        if all_nan or any(((chunk | ignored) == mark).any() for chunk in _chunks(array)):
            raise early_read_error()

    def verify(self) -> None:
        for watched in self._watched.values():
            _verify(*watched)

    def restore(self) -> None:
        self._watched.clear()
        while self._saved:
            bits, where, before = self._saved.pop()
            bits[where] = before

    def _mark(self, size: int) -> int:
        exponent, shift = _FLOATS[size]
        return exponent | self._payload << shift

    def _watch(self, array: Array) -> None:
        if (key := _key(array)) in self._watched:
            _verify(*self._watched[key])
        else:
            self._watched[key] = array, _checksum(array)


def _key(array: Array) -> object:
    return address(array), array.itemsize, array.shape, array.strides


def _bits(array: Array) -> Array:
    return np.asarray(array).view(f"u{array.itemsize}")


def _chunks(array: Array) -> Any:
    """An array's bits in contiguous pieces, without the repeats of a broadcast."""
    once = _bits(array)[(..., *(slice(None if step else 1) for step in array.strides))]
    flags: Any = ["external_loop", "buffered", "zerosize_ok"]
    access: Any = [["readonly", "contig"]]
    return np.nditer(once, flags, access, buffersize=1 << 16)


def _checksum(array: Array) -> int:
    checksum = 0
    for chunk in _chunks(array):
        checksum = zlib.crc32(chunk, checksum)
    return checksum


def _verify(array: Array, checksum: int) -> None:
    if _checksum(array) != checksum:
        raise RuntimeError(
            f"an array ({array.dtype} {array.shape}) was changed inside `with record()` after an "
            "operator used it, but that operator runs later. Change it after the block, or with "
            "ops.copy(..., out=array)"
        )
