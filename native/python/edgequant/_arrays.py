"""NumPy arrays as the C library wants them."""

import math
from collections.abc import Callable, Sequence
from ctypes import addressof, c_char
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float32]
FLOAT32 = np.dtype(np.float32)
_HUGE_PAGE = 2 << 20

_view: Callable[[Any], Any] = (c_char * 0).from_buffer


def address(array: NDArray[Any]) -> int:
    """Where an array's data starts."""
    try:
        return addressof(_view(array))  # several times faster than .ctypes
    except TypeError:  # read-only or not contiguous
        return array.ctypes.data


def empty_floats(shape: tuple[int, ...]) -> Floats:
    """Like np.empty, but a large array starts on a huge page, which saves page faults."""
    size = math.prod(shape) * FLOAT32.itemsize
    if size < 8 * _HUGE_PAGE:
        return np.empty(shape, FLOAT32)
    memory = np.empty(size + _HUGE_PAGE, np.uint8)
    return np.ndarray(shape, FLOAT32, memory, -address(memory) % _HUGE_PAGE)


def as_array(name: str, values: ArrayLike) -> NDArray[Any]:
    """Like np.asarray, which would drop a masked array's mask and use what it hides."""
    if type(values) is np.ndarray:
        return values
    array = np.asarray(values)
    refuse_masked(name, values, array.ndim)
    return array


def refuse_masked(name: str, values: object, depth: int = 0) -> None:
    """Raise for a masked array, or for one within `depth` levels of sequences."""
    if isinstance(values, np.ndarray):
        if type(values) is not np.ndarray and isinstance(values, np.ma.MaskedArray):
            raise TypeError(f"{name} is a masked array; say what its gaps hold with .filled(value)")
    elif depth and isinstance(values, Sequence) and not isinstance(values, memoryview):
        for item in values:
            if type(item) not in (float, int):
                refuse_masked(name, item, depth - 1)


def as_floats(name: str, values: ArrayLike) -> Floats:
    """Real numbers as an aligned, C-contiguous float32 array, copied only if need be."""
    array = values if type(values) is np.ndarray else as_array(name, values)
    if array.dtype == FLOAT32 and (flags := array.flags).c_contiguous and flags.aligned:
        return array
    if array.dtype.kind not in "fiub":
        found = array.dtype if array.ndim else type(array.item()).__name__
        raise TypeError(f"{name} must hold real numbers, not {found}")
    with np.errstate(over="ignore"):  # what float32 cannot hold becomes infinite
        return array.astype(FLOAT32, order="C")
