"""Operators that pick, place and convert rows."""

import operator

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from .._arrays import FLOAT32, Floats
from .._tensor import Tensor
from ._calls import (
    HALF_OR_SINGLE,
    call,
    copyable,
    floats,
    indices,
    need_dimensions,
    output,
    returned,
    submit,
    writable,
)
from ._encoding import Array, parameters


def copy(
    x: ArrayLike,
    *,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    threads: int | None = None,
) -> Array:
    """A contiguous copy of any view, such as `x.T`, in float32 or float16.

    `out` may have any strides, and any shape with as many items.
    """
    source = copyable("x", x)
    if out is None:
        out = output("out", None, source.shape, FLOAT32 if dtype is None else np.dtype(dtype))
    out = writable("out", out)
    if out.dtype != (out.dtype if dtype is None else dtype):
        raise TypeError(f"out is {out.dtype}, but dtype is {np.dtype(dtype)}")
    submit("copy", b"", (_flat(out), None, _flat(source)), threads)
    return returned(out)


def _flat(array: Array) -> Array:
    """Lets a stack of delta net's states, which has five dimensions, be copied."""
    return array.reshape(-1) if array.ndim > 4 and array.flags.c_contiguous else array


def concat(
    a: ArrayLike,
    b: ArrayLike,
    axis: int = 0,
    *,
    out: Array | None = None,
    threads: int | None = None,
) -> Array:
    """Join two arrays along an axis. Two of float16 give float16."""
    first, second = floats("a", a, HALF_OR_SINGLE), floats("b", b, HALF_OR_SINGLE)
    if first.ndim != second.ndim:
        raise ValueError(f"a and b differ in their dimensions: {first.shape} and {second.shape}")
    if not -first.ndim <= operator.index(axis) < first.ndim:
        raise ValueError(f"there is no axis {axis} in the shape {first.shape}")
    sizes = list(first.shape)
    sizes[axis] += second.shape[axis]
    out = output("out", out, tuple(sizes), first.dtype if first.dtype == second.dtype else FLOAT32)
    params = parameters("I", dimension=(-1 - axis) % first.ndim)
    submit("concat", params, (out, None, first, second), threads)
    return returned(out)


def get_rows(
    table: ArrayLike | Tensor,
    ids: ArrayLike,
    *,
    out: Floats | None = None,
    threads: int | None = None,
) -> Floats:
    """`table[ids]`, where the table may be quantized.

    With a stack of tables, (..., rows, columns), each row of ids (..., count) reads its own.
    """
    if not isinstance(table, Tensor):
        table = floats("table", table, HALF_OR_SINGLE)
        need_dimensions("table", table, 2, "(..., rows, columns)")
    picks = indices("ids", ids)
    return call("get_rows", b"", (table, picks), (*picks.shape, table.shape[-1]), out, threads)


def set_rows(table: Array, ids: ArrayLike, x: ArrayLike, *, threads: int | None = None) -> None:
    """`table[..., ids, :] = x`, for a table of float32 or float16, such as a cache of keys."""
    table = writable("table", table)
    need_dimensions("table", table, 2, "(..., rows, columns)")
    values, rows = floats("x", x), indices("ids", ids)
    submit("set_rows", b"", (table, None, values, rows), threads, rows)


def add_id(
    x: ArrayLike,
    table: ArrayLike,
    ids: ArrayLike,
    *,
    out: Floats | None = None,
    threads: int | None = None,
) -> Floats:
    """`x + table[ids]`, where an id of -1 adds nothing."""
    inputs = floats("x", x), floats("table", table), indices("ids", ids)
    return call("add_id", b"", inputs, inputs[0].shape, out, threads)
