"""Weight matrices."""

import operator
import sys
import weakref
from collections.abc import Sequence
from ctypes import POINTER, byref, c_int, c_size_t, c_void_p
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arrays import Floats, address, as_floats, empty_floats, refuse_masked
from ._context import active_recording
from ._library import declare, declare_checked, thread_count
from ._runtime import TYPE_NUMBERS, format_name

_gguf_size = declare_checked("eq_gguf_size", c_int, c_size_t, c_size_t, POINTER(c_size_t))
_quantize = declare_checked(
    "eq_quantize", c_int, c_void_p, c_size_t, c_size_t, c_void_p, c_size_t, c_int
)
_create = declare_checked(
    "eq_tensor_create", c_int, c_void_p, c_size_t, c_size_t, c_size_t, c_int, POINTER(c_void_p)
)
_blocks = declare_checked("eq_tensor_blocks", c_void_p, c_void_p, c_size_t, c_int)
_dequantize = declare_checked("eq_dequantize", c_void_p, c_size_t, c_size_t, c_void_p, c_int)
_memory = declare("eq_tensor_memory", c_size_t, c_void_p)
_free = declare("eq_tensor_free", None, c_void_p)

Blocks = NDArray[np.uint8] | bytes | bytearray | memoryview


class Tensor:
    """An immutable weight matrix in a GGUF format.

    It keeps its own copy of `blocks`, the bytes that a GGUF file stores for a matrix of `shape`,
    which is (rows, cols).
    """

    __slots__ = ("__weakref__", "_format", "_handle", "_shape")

    def __init__(
        self, blocks: Blocks, format: str, shape: Sequence[int], *, threads: int | None = None
    ) -> None:
        name, (rows, cols), data = format_name(format), _matrix_shape(shape), _as_bytes(blocks)
        if data.ndim == 2 and len(data) == cols != rows:
            _refuse_reversed(data, name, rows, cols)
        handle = c_void_p()
        _create(
            TYPE_NUMBERS[name],
            address(data),
            data.size,
            rows,
            cols,
            thread_count(threads),
            byref(handle),
        )
        self._format, self._shape, self._handle = name, (rows, cols), handle
        # Not at exit, when a daemon thread may still be multiplying.
        weakref.finalize(self, _free, handle).atexit = False

    @property
    def format(self) -> str:
        """The format's name, such as "Q4_K"."""
        return self._format

    @property
    def shape(self) -> tuple[int, int]:
        """(rows, cols)."""
        return self._shape

    @property
    def nbytes(self) -> int:
        """The memory that the tensor's data occupies."""
        return int(_memory(self._handle))

    def blocks(self, *, threads: int | None = None) -> NDArray[np.uint8]:
        """The bytes that a GGUF file stores for this matrix, with a row for each of its rows."""
        data = _empty_blocks(self._format, *self._shape)
        _blocks(self._handle, address(data), data.size, thread_count(threads))
        return data

    def dequantize(self, *, threads: int | None = None) -> Floats:
        """The weights as a new float32 array."""
        values = empty_floats(self._shape)
        _dequantize(self._handle, 0, self._shape[0], address(values), thread_count(threads))
        return values

    def __reduce__(self) -> tuple[Any, ...]:
        return Tensor, (self.blocks(), self._format, self._shape)

    def __repr__(self) -> str:
        return f"<edgequant.Tensor {self._format} {self._shape[0]} x {self._shape[1]}>"


def quantize(array: ArrayLike, format: str, *, threads: int | None = None) -> Tensor:
    """Quantize a matrix, whose rows must be whole blocks of the format."""
    name, values = format_name(format), as_floats("array", array)
    rows, cols = _matrix_shape(values.shape)
    if (recording := active_recording()) is not None:
        recording.guard.refuse_marked(values)
    data = _empty_blocks(name, rows, cols)
    count = thread_count(threads)
    _quantize(TYPE_NUMBERS[name], address(values), rows, cols, address(data), data.size, count)
    return Tensor(data, name, (rows, cols), threads=threads)


def _matrix_shape(shape: Sequence[int]) -> tuple[int, int]:
    try:
        sizes = tuple(map(operator.index, shape))
    except TypeError:
        raise TypeError(f"shape must be two integers, (rows, cols), not {shape!r}") from None
    if len(sizes) != 2:
        raise ValueError(f"weights must have two dimensions, (rows, cols), not the shape {sizes}")
    if not all(0 <= size <= sys.maxsize for size in sizes):
        raise ValueError(f"the shape {sizes} has a size that is negative or too large")
    return sizes[0], sizes[1]


def _refuse_reversed(data: NDArray[np.uint8], format: str, rows: int, cols: int) -> None:
    """A shape in GGUF's order, as the gguf package reports it, has the right byte count too."""
    block = 256 if format.endswith("_K") else 32 if format.startswith("Q") else 1
    # One flat row, or a row for each block, is a fair layout for any shape.
    if cols > 1 and rows > block and rows % block == 0:
        raise ValueError(
            f"blocks has {cols} rows, but shape is {(rows, cols)}; give (rows, cols), "
            "which reverses GGUF's order"
        )


def _as_bytes(blocks: Blocks) -> NDArray[np.uint8]:
    refuse_masked("blocks", blocks)
    data = (
        np.asarray(memoryview(blocks))
        if isinstance(blocks, bytes | bytearray | memoryview)
        else blocks
    )
    if not isinstance(data, np.ndarray) or data.dtype != np.uint8:
        found = data.dtype if isinstance(data, np.ndarray) else type(data).__name__
        raise TypeError(
            f"blocks must be bytes or a uint8 array, not {found}; quantize() takes numbers"
        )
    return np.ascontiguousarray(data)


def _empty_blocks(format: str, rows: int, cols: int) -> NDArray[np.uint8]:
    row_bytes = c_size_t()
    _gguf_size(TYPE_NUMBERS[format], 1, cols, byref(row_bytes))
    return np.empty((rows, row_bytes.value), np.uint8)
