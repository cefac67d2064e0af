"""Operators that mix a sequence's tokens."""

import math

import numpy as np
from numpy.typing import ArrayLike

from .._arrays import Floats
from ._calls import (
    HALF_OR_SINGLE,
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
from ._encoding import parameters


def attention(
    q: ArrayLike,
    k: ArrayLike,
    v: ArrayLike,
    *,
    mask: ArrayLike | None = None,
    sinks: ArrayLike | None = None,
    positions: ArrayLike | None = None,
    scale: float | None = None,
    max_bias: float = 0.0,
    softcap: float = 0.0,
    out: Floats | None = None,
    threads: int | None = None,
) -> Floats:
    """Flash attention. The inputs are (batch, heads, tokens, channels), and k and v may have fewer
    heads. The result is (batch, tokens, heads, channels).

    With `positions`, query n sees keys 0 to positions[n]. `scale` defaults to channels ** -0.5.
    """
    queries = floats("q", q)
    keys, values = floats("k", k, HALF_OR_SINGLE), floats("v", v, HALF_OR_SINGLE)
    for name, array in ("q", queries), ("k", keys), ("v", values):
        need_dimensions(name, array, 3, "([batch,] heads, tokens, channels)")
    *batch, heads, tokens, channels = queries.shape
    if scale is None:
        scale = 1 / math.sqrt(channels or 1)
    params = parameters("fff", scale=scale, max_bias=max_bias, softcap=softcap)
    last_keys = None if positions is None else indices("positions", positions)
    inputs = queries, keys, values, mask_floats(mask), optional_floats("sinks", sinks), last_keys
    return call(
        "attention", params, inputs, (*batch, tokens, heads, values.shape[-1]), out, threads
    )


def ssm_conv(
    x: ArrayLike, w: ArrayLike, *, out: Floats | None = None, threads: int | None = None
) -> Floats:
    """Slide each channel's taps, w (channels, taps), along x (batch, channels, taps - 1 + tokens).

    The result is (batch, tokens, channels).
    """
    values, taps = floats("x", x), floats("w", w)
    need_dimensions("x", values, 2, "([batch,] channels, taps - 1 + tokens)")
    need_dimensions("w", taps, 2, "(channels, taps)")
    *batch, channels, length = values.shape
    tokens = max(length - taps.shape[-1] + 1, 0)
    return call("ssm_conv", b"", (values, taps), (*batch, tokens, channels), out, threads)


def delta_net(
    q: ArrayLike,
    k: ArrayLike,
    v: ArrayLike,
    g: ArrayLike,
    beta: ArrayLike,
    state: ArrayLike,
    *,
    slots: int | None = None,
    out: Floats | None = None,
    threads: int | None = None,
) -> tuple[Floats, Floats]:
    """The gated delta rule. Returns the outputs, shaped like v, and the last state.

    q, k and v are (batch, tokens, heads, size), beta is (batch, tokens, heads), g is either, and
    the state is (batch, heads, size, size). With `slots`, that many states come back, newest first.
    """
    queries, keys, values = floats("q", q), floats("k", k), floats("v", v)
    gates, rates, initial = floats("g", g), floats("beta", beta), floats("state", state)
    need_dimensions("v", values, 3, "([batch,] tokens, heads, size)")
    *batch, tokens, heads, size = values.shape
    if initial.shape != (shape := (*batch, heads, size, size)):
        raise ValueError(f"state has the shape {initial.shape}, not {shape}")
    if slots is not None and slots not in range(1, max(tokens, 1) + 1):
        raise ValueError(f"slots must be from 1 to the {tokens} tokens, not {slots!r}")
    if not initial.flags.c_contiguous:
        initial = dense(initial)
    gates, rates = (a[..., np.newaxis] if a.ndim < values.ndim else a for a in (gates, rates))

    out = output("out", out, values.shape)
    states = output("states", None, shape if slots is None else (slots, *shape))
    flat = math.prod(batch), heads, size * size
    outputs = out, states.reshape(slots or 1, *flat)
    inputs = queries, keys, values, gates, rates, initial.reshape(flat)
    submit("delta_net", b"", (*outputs, *inputs), threads)
    return returned(out), returned(states)
