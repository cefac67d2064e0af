"""Operators as the `eq_op` records of edgequant_ops.h."""

import struct
from ctypes import c_char_p, c_uint32
from functools import lru_cache
from itertools import count, takewhile
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._arrays import address, as_array
from .._context import active_recording
from .._library import declare
from .._tensor import Tensor

Array = NDArray[Any]
Operand = Array | Tensor | None

_op_name = declare("eq_op_name", c_char_p, c_uint32)
KINDS = {name.decode(): kind for kind, name in enumerate(takewhile(bool, map(_op_name, count())))}

# By eq_view_type.
_TYPES = {np.dtype(name): n for name, n in {"f4": 1, "f2": 2, "f8": 4, "i4": 5, "i8": 6}.items()}
_WEIGHTS = 7
_DIMS, OUTPUTS, _INPUTS = 4, 2, 6

_HEAD = struct.Struct("I44s")  # the kind and its parameters
_POINTER = struct.Struct(f"P{8 - struct.calcsize('P')}x")
_LAYOUT = struct.Struct("=II4q4q")  # the rest of an eq_view
_VIEW_SIZE = _POINTER.size + _LAYOUT.size
_ABSENT = bytes(_VIEW_SIZE)
RECORD_SIZE = _HEAD.size + (OUTPUTS + _INPUTS) * _VIEW_SIZE


def encode(name: str, params: bytes, operands: tuple[Operand, ...]) -> bytes:
    """The record of an operator whose operands are its two outputs and then its inputs."""
    parts = [_HEAD.pack(KINDS[name], params)]
    for operand in operands:
        if operand is None:
            parts.append(_ABSENT)
        elif isinstance(operand, Tensor):
            rows, cols = operand.shape
            layout = _LAYOUT.pack(_WEIGHTS, 0, cols, rows, 1, 1, 0, 0, 0, 0)
            parts += _POINTER.pack(operand._handle.value), layout
        else:
            layout = _layout(operand.dtype, operand.shape, operand.strides)
            parts += _POINTER.pack(address(operand)), layout
    return b"".join(parts).ljust(RECORD_SIZE, b"\0")


@lru_cache(maxsize=1024)
def _layout(dtype: np.dtype[Any], shape: tuple[int, ...], strides: tuple[int, ...]) -> bytes:
    if dtype not in _TYPES:
        raise TypeError(f"operators cannot use an array of {dtype} in place")
    if (unused := _DIMS - len(shape)) < 0:
        raise ValueError(f"operators take up to {_DIMS} dimensions, not the shape {shape}")
    return _LAYOUT.pack(
        _TYPES[dtype], 0, *shape[::-1], *[1] * unused, *strides[::-1], *[0] * unused
    )


def parameters(layout: str, **values: object) -> bytes:
    """A member of `eq_op_params`, with a letter of `layout` for each value."""
    for name, value in values.items():
        if type(value) not in (float, int) or value != value:
            _check_number(name, value)
    try:
        return struct.pack(layout, *values.values())
    except (struct.error, OverflowError):
        if len(values) > 1:  # find the culprit
            for letter, (name, value) in zip(layout, values.items(), strict=True):
                parameters(letter, **{name: value})
        ((name, value),) = values.items()
        wanted = "a float32 number" if layout == "f" else "an integer from 0 to 2**32 - 1"
        raise ValueError(f"{name} must be {wanted}, not {value!r}") from None


def _check_number(name: str, value: Any) -> None:
    """Refuse what `struct` would take for another number than it is."""
    number = as_array(name, value)
    if number.dtype.kind == "c":
        raise TypeError(f"{name} must be a real number, not {value!r}")
    if (recording := active_recording()) is not None:
        if hasattr(value, "__array__") and not isinstance(value, np.generic):
            raise TypeError(f"{name} is read only once; to be recorded, it must be a number")
        recording.guard.refuse_marked(number)


def view_offset(index: int, slot: int) -> int:
    """Where an operand lies among a list's records."""
    return index * RECORD_SIZE + _HEAD.size + slot * _VIEW_SIZE


def mark_temporary(records: bytearray, view: int) -> None:
    struct.pack_into("I", records, view + _POINTER.size + struct.calcsize("I"), True)


def move_view(records: bytearray, view: int, distance: int) -> None:
    (start,) = _POINTER.unpack(records[view : view + _POINTER.size])
    records[view : view + _POINTER.size] = _POINTER.pack(start + distance)


def decode(record: bytes) -> tuple[str, int | None]:
    """An operator's name, and the handle of its weights if it has any."""
    name = _op_name(_HEAD.unpack_from(record)[0]).decode()
    for view in range(_HEAD.size, RECORD_SIZE, _VIEW_SIZE):
        if _LAYOUT.unpack_from(record, view + _POINTER.size)[0] == _WEIGHTS:
            return name, _POINTER.unpack_from(record, view)[0]
    return name, None
