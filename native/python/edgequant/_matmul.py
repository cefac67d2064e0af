"""Matrix multiplication. A small product takes a microsecond, so this wrapper counts each step."""

import math
import struct

import numpy as np
from numpy.typing import ArrayLike

from . import ops
from ._arrays import FLOAT32, Floats, address, as_floats
from ._context import current
from ._library import ErrorBuffer, exception_for, library, thread_count
from ._tensor import Tensor

# No argtypes: checking them would take longer than the call.
_matmul = library["eq_matmul"]
_pack_args = struct.Struct("NNPNPNPN").pack  # eq_matmul_args
_recording = current.get


def matmul(
    x: ArrayLike, w: Tensor, *, add: ArrayLike | None = None, threads: int | None = None
) -> Floats:
    """`x @ w.T + add` in float32.

    `x` has the shape (..., cols) and the result (..., rows). `add` is broadcast to the result.
    """
    if _recording() is not None:  # x may be a result that is not there yet
        return ops.matmul(x, w, add=add, threads=threads)
    if not isinstance(w, Tensor):
        raise TypeError(f"w must be an edgequant.Tensor, not {type(w).__name__}; see quantize()")
    values = as_floats("x", x)
    shape = values.shape
    if not shape:
        raise ValueError("x must have at least one dimension")
    outputs = w._shape[0]
    leading, cols = shape[:-1], shape[-1]
    y = np.empty((*leading, outputs), FLOAT32)
    addend_address = addend_stride = 0
    if add is not None:
        addend, addend_stride = _addend_rows(as_floats("add", add), y.shape)
        addend_address = address(addend)
    args = _pack_args(
        math.prod(leading),
        cols,
        address(values),
        cols,
        address(y),
        outputs,
        addend_address,
        addend_stride,
    )
    count = thread_count(threads)
    # Only a call that failed is repeated with room for its message.
    if _matmul(w._handle, args, count, None):
        error = ErrorBuffer()
        if status := _matmul(w._handle, args, count, error):
            raise exception_for(status, error)
    return y


def _addend_rows(addend: Floats, shape: tuple[int, ...]) -> tuple[Floats, int]:
    """The addend as contiguous rows, and their stride."""
    if addend.shape == shape[-1:]:
        return addend, 0
    if addend.shape == shape:
        return addend, shape[-1]
    try:
        return np.ascontiguousarray(np.broadcast_to(addend, shape)), shape[-1]
    except ValueError:
        raise ValueError(
            f"add has the shape {addend.shape}, which does not broadcast to the result's {shape}"
        ) from None
