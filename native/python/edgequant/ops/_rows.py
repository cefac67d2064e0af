"""Operators that work on each row: the last dimension."""

import math

import numpy as np
from numpy.typing import ArrayLike

from .._arrays import Floats
from .._tensor import Tensor
from ._calls import (
    call,
    dense,
    floats,
    indices,
    mask_floats,
    need_dimensions,
    optional_floats,
    output,
    returned,
    submit,
)
from ._encoding import Array, parameters


def _norm(
    name: str,
    x: ArrayLike,
    weight: ArrayLike | None,
    eps: float,
    out: Floats | None,
    threads: int | None,
) -> Floats:
    inputs = floats("x", x), optional_floats("weight", weight)
    return call(name, parameters("f", eps=eps), inputs, inputs[0].shape, out, threads)


def rms_norm(
    x: ArrayLike,
    weight: ArrayLike | None = None,
    *,
    eps: float = 1e-6,
    out: Floats | None = None,
    threads: int | None = None,
) -> Floats:
    """`x / sqrt(mean(x**2) + eps) * weight`."""
    return _norm("rms_norm", x, weight, eps, out, threads)


def l2_norm(
    x: ArrayLike,
    weight: ArrayLike | None = None,
    *,
    eps: float = 1e-6,
    out: Floats | None = None,
    threads: int | None = None,
) -> Floats:
    """`x / max(sqrt(sum(x**2)), eps) * weight`."""
    return _norm("l2_norm", x, weight, eps, out, threads)


def layer_norm(
    x: ArrayLike,
    weight: ArrayLike | None = None,
    *,
    eps: float = 1e-6,
    out: Floats | None = None,
    threads: int | None = None,
) -> Floats:
    """`(x - mean(x)) / sqrt(var(x) + eps) * weight`."""
    return _norm("layer_norm", x, weight, eps, out, threads)


def softmax(
    x: ArrayLike,
    *,
    mask: ArrayLike | None = None,
    sinks: ArrayLike | None = None,
    scale: float = 1.0,
    max_bias: float = 0.0,
    out: Floats | None = None,
    threads: int | None = None,
) -> Floats:
    """The softmax of `scale * x + mask`, for x of shape (batch, heads, rows, columns).

    A head's sink joins each of its denominators. `max_bias` multiplies the mask by ALiBi's slopes.
    """
    params = parameters("ff", scale=scale, max_bias=max_bias)
    inputs = floats("x", x), mask_floats(mask), optional_floats("sinks", sinks)
    return call("softmax", params, inputs, inputs[0].shape, out, threads)


def rope(
    x: ArrayLike,
    positions: ArrayLike,
    *,
    factors: ArrayLike | None = None,
    dims: int | None = None,
    neox: bool = False,
    base: float = 10000.0,
    freq_scale: float = 1.0,
    attn_factor: float = 1.0,
    ext_factor: float = 0.0,
    beta_fast: float = 32.0,
    beta_slow: float = 1.0,
    original_context: int = 0,
    out: Floats | None = None,
    threads: int | None = None,
) -> Floats:
    """Rotate the first `dims` channels of x, (batch, tokens, heads, channels), by their positions.

    `factors` divides each pair's frequency. An `ext_factor` turns on YaRN.
    """
    values = floats("x", x)
    need_dimensions("x", values, 3, "([batch,] tokens, heads, channels)")
    params = parameters(
        "IIffffffI",
        dims=values.shape[-1] if dims is None else dims,
        neox=bool(neox),
        base=base,
        freq_scale=freq_scale,
        attn_factor=attn_factor,
        ext_factor=ext_factor,
        beta_fast=beta_fast,
        beta_slow=beta_slow,
        original_context=original_context,
    )
    inputs = values, indices("positions", positions), optional_floats("factors", factors)
    return call("rope", params, inputs, values.shape, out, threads)


def _is_matrix(array: Array) -> bool:
    """Whether reshaping it to rows needs no copy."""
    return array.flags.c_contiguous or array.ndim == 1 or (array.ndim == 2 and array.strides[0] > 0)


def _matrix(array: Array) -> Array:
    whole = array if _is_matrix(array) else dense(array)
    return whole.reshape(math.prod(array.shape[:-1]), array.shape[-1])


def matmul(
    x: ArrayLike,
    w: Tensor,
    *,
    add: ArrayLike | None = None,
    out: Floats | None = None,
    threads: int | None = None,
) -> Floats:
    """`edgequant.matmul` as an operator: `x @ w.T + add`."""
    if not isinstance(w, Tensor):
        raise TypeError(f"w must be an edgequant.Tensor, not {type(w).__name__}; see quantize()")
    values, addend = floats("x", x), optional_floats("add", add)
    need_dimensions("x", values, 1, "(..., columns)")
    shape = (*values.shape[:-1], w.shape[0])
    if addend is not None and addend.shape not in (shape, shape[-1:]):
        try:
            addend = dense(np.broadcast_to(addend, shape))
        except ValueError:
            raise ValueError(
                f"add has the shape {addend.shape}, which does not broadcast to {shape}"
            ) from None
    inputs = _matrix(values), w, None if addend is None else _matrix(addend)
    out = output("out", out, shape)
    if not _is_matrix(out):
        raise ValueError("out must be C-contiguous, or a matrix whose rows ascend")
    submit("matmul", b"", (_matrix(out), None, *inputs), threads)
    return returned(out)
