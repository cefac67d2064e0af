"""Prepares operands, and runs or records an operator."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._arrays import FLOAT32, as_floats, empty_floats
from .._library import ErrorBuffer, exception_for, library, thread_count
from ._encoding import Array, Operand, encode
from ._recording import current

HALF_OR_SINGLE = (FLOAT32, np.dtype(np.float16))
_COPYABLE = (*HALF_OR_SINGLE, np.dtype(np.float64))
_INDICES = (np.dtype(np.int32), np.dtype(np.int64))

_run = library["eq_op_run"]  # no argtypes: checking them would take longer than a small operator


def submit(name: str, params: bytes, operands: tuple[Operand, ...], threads: int | None) -> None:
    record, count = encode(name, params, operands), thread_count(threads)
    if (recording := current.get()) is not None:
        recording.append(record, operands)
    elif status := _run(record, count, error := ErrorBuffer()):
        raise exception_for(status, error)


def call(
    name: str,
    params: bytes,
    inputs: tuple[Operand, ...],
    shape: tuple[int, ...],
    out: Array | None,
    threads: int | None,
) -> Array:
    """Submit an operator with one result."""
    out = output("out", out, shape)
    submit(name, params, (out, None, *inputs), threads)
    return out


def output(
    name: str, given: Array | None, shape: tuple[int, ...], dtype: np.dtype[Any] = FLOAT32
) -> Array:
    if given is None:
        if (recording := current.get()) is not None:
            return recording.allocate(shape, dtype)
        return empty_floats(shape) if dtype is FLOAT32 else np.empty(shape, dtype)
    if writable(name, given).shape != shape:
        raise ValueError(f"{name} has the shape {given.shape}, not {shape}")
    return given


def writable(name: str, array: Array) -> Array:
    if not isinstance(array, np.ndarray):
        raise TypeError(f"{name} must be a NumPy array, not {type(array).__name__}")
    if not array.flags.writeable:
        raise ValueError(f"{name} is read-only")
    return array


def copyable(name: str, values: ArrayLike) -> Array:
    """An array that the copy operator reads."""
    array = np.asarray(values)
    if array.dtype in _COPYABLE and array.flags.aligned:
        return array
    _refuse_snapshot(name, values, "float16, float32 or float64")
    return as_floats(name, array)


def dense(array: Array) -> Array:
    """A C-contiguous float32 copy."""
    return call("copy", b"", (array,), array.shape, None, None)


def floats(name: str, values: ArrayLike, types: tuple[np.dtype[Any], ...] = (FLOAT32,)) -> Array:
    """An array of one of `types` whose rows have no gaps, copied only if need be."""
    array = np.asarray(values)
    if array.dtype in types and (flags := array.flags).aligned:
        if flags.c_contiguous or array.shape[-1] == 1 or array.strides[-1] == array.itemsize:
            return array
    elif not isinstance(values, np.ndarray):
        return as_floats(name, array)
    return dense(copyable(name, array))


def optional_floats(name: str, values: ArrayLike | None) -> Array | None:
    return None if values is None else floats(name, values)


def mask_floats(mask: ArrayLike | None) -> Array | None:
    if mask is None:
        return None
    if np.asarray(mask).dtype == bool:
        raise TypeError("mask is added to the scores: use 0 and -inf, not booleans")
    return floats("mask", mask, HALF_OR_SINGLE)


def indices(name: str, values: ArrayLike) -> Array:
    array = np.asarray(values)
    if array.dtype in _INDICES and array.flags.aligned:
        return array
    if array.size and array.dtype.kind not in "iu":
        raise TypeError(f"{name} must hold integers, not {array.dtype}")
    _refuse_snapshot(name, values, "int32 or int64")
    if array.size and int(array.max()) >= 2**63:
        raise IndexError(f"{name} holds {array.max()}, which is out of range")
    return array.astype(np.int64)


def need_dimensions(name: str, array: Array, least: int, meaning: str) -> None:
    if array.ndim < least:
        raise ValueError(f"{name} has the shape {array.shape}; it must be {meaning}")


def _refuse_snapshot(name: str, values: ArrayLike, wanted: str) -> None:
    """A list that kept a converted copy would miss later changes to the array."""
    if isinstance(values, np.ndarray) and current.get() is not None:
        raise TypeError(
            f"{name} is {values.dtype}; to be recorded, it must be an aligned array of {wanted}"
        )
