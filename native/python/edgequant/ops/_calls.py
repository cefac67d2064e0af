"""Prepares operands, and runs or records an operator."""

from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike

from .._arrays import FLOAT32, as_array, as_floats, empty_floats, refuse_masked
from .._context import active_recording
from .._library import ErrorBuffer, exception_for, library, thread_count
from ._encoding import Array, Operand, encode
from ._masks import ADVICE, refuse_keep_mask
from ._result import Result

HALF_OR_SINGLE = (FLOAT32, np.dtype(np.float16))
_COPYABLE = (*HALF_OR_SINGLE, np.dtype(np.float64))
_INDICES = (np.dtype(np.int32), np.dtype(np.int64))

_run = library["eq_op_run"]  # no argtypes: checking them would take longer than a small operator


def submit(
    name: str,
    params: bytes,
    operands: tuple[Operand, ...],
    threads: int | None,
    rows: Array | None = None,
) -> None:
    """Run or record an operator. With `rows`, it writes only those of its output."""
    record, count = encode(name, params, operands), thread_count(threads)
    if (recording := active_recording()) is not None:
        recording.append(record, operands, rows)
    elif status := _run(record, count, error := ErrorBuffer()):
        raise exception_for(status, error)


def returned(array: Array) -> Array:
    """An output as the caller gets it. Only the operators' own code sees an unfilled array."""
    recording = active_recording()
    return array if recording is None else cast("Array", Result(array, recording.progress))


def operand(name: str, values: ArrayLike) -> Array:
    """An argument as an array. This is the only way from a result back to its memory."""
    if type(values) is np.ndarray:
        return values
    recording = active_recording()
    if isinstance(values, Result) and recording is not None:
        if values._progress is not recording.progress:
            recording.needs.add(values._progress)
        return values._array
    array = as_array(name, values)
    if recording is None or _is_constant(values) or not array.size:
        return array
    if not np.may_share_memory(array, np.asarray(values)):
        raise TypeError(
            f"{name} is a {type(values).__name__}, which a list cannot read in place; "
            "to be recorded, it must be a NumPy array"
        )
    return array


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
    return returned(out)


def output(
    name: str, given: Array | None, shape: tuple[int, ...], dtype: np.dtype[Any] = FLOAT32
) -> Array:
    if given is None:
        if (recording := active_recording()) is not None:
            return recording.allocate(shape, dtype)
        return empty_floats(shape) if dtype is FLOAT32 else np.empty(shape, dtype)
    if (array := writable(name, given)).shape != shape:
        raise ValueError(f"{name} has the shape {array.shape}, not {shape}")
    return array


def writable(name: str, array: Array) -> Array:
    if type(array) is not np.ndarray:
        refuse_masked(name, array)
        if isinstance(array, Result):
            array = operand(name, array)
    if not isinstance(array, np.ndarray):
        raise TypeError(f"{name} must be a NumPy array, not {type(array).__name__}")
    if not array.flags.writeable:
        raise ValueError(f"{name} is read-only")
    return array


def copyable(name: str, values: ArrayLike) -> Array:
    """An array that the copy operator reads."""
    array = operand(name, values)
    if array.dtype in _COPYABLE and array.flags.aligned:
        return array
    _refuse_snapshot(name, values, "float16, float32 or float64")
    return as_floats(name, array)


def dense(array: Array) -> Array:
    """A C-contiguous float32 copy."""
    out = output("out", None, array.shape)
    submit("copy", b"", (out, None, array), None)
    return out


def floats(name: str, values: ArrayLike, types: tuple[np.dtype[Any], ...] = (FLOAT32,)) -> Array:
    """An array of one of `types` whose rows have no gaps, copied only if need be."""
    array = operand(name, values)
    if array.dtype in types and (flags := array.flags).aligned:
        if flags.c_contiguous or array.shape[-1] == 1 or array.strides[-1] == array.itemsize:
            return array
    elif _is_constant(values):
        return as_floats(name, array)
    return dense(copyable(name, array))


def optional_floats(name: str, values: ArrayLike | None) -> Array | None:
    return None if values is None else floats(name, values)


def mask_floats(mask: ArrayLike | None) -> Array | None:
    if mask is None:
        return None
    given = operand("mask", mask)
    if given.dtype.kind == "b" or (given.dtype.kind in "iu" and given.size):
        raise TypeError(f"{ADVICE}, not {'booleans' if given.dtype == bool else 'integers'}")
    array = floats("mask", mask, HALF_OR_SINGLE)
    if (recording := active_recording()) is None:
        refuse_keep_mask(array)
    else:  # what counts is what it holds at each run
        recording.note_mask(given if given.dtype in _COPYABLE else array)
    return array


def indices(name: str, values: ArrayLike) -> Array:
    array = operand(name, values)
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


def _is_constant(values: object) -> bool:
    """Whether it is a number or a Python sequence, which a list reads once."""
    return isinstance(values, int | float | np.generic | list | tuple | range)


def _refuse_snapshot(name: str, values: ArrayLike, wanted: str) -> None:
    """A list that kept a converted copy would miss later changes to the array."""
    if not _is_constant(values) and active_recording() is not None:
        found = operand(name, values).dtype
        raise TypeError(
            f"{name} is {found}; to be recorded, it must be an aligned array of {wanted}"
        )
