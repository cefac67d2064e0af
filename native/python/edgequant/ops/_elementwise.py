"""Operators in which each result depends on one item of each input."""

from itertools import zip_longest

import numpy as np
from numpy.typing import ArrayLike

from .._arrays import Floats
from ._calls import call, floats, need_dimensions
from ._encoding import parameters

# By eq_function.
FUNCTIONS = (
    *("neg", "abs", "relu", "step", "exp", "log", "tanh", "sigmoid", "sqr", "sqrt"),
    *("silu", "gelu", "gelu_quick", "gelu_erf", "softplus"),
)
_SCALE, _SWIGLU_OAI = len(FUNCTIONS), len(FUNCTIONS) + 1
_UNARY = {name: parameters("I", function=number) for number, name in enumerate(FUNCTIONS)}


def _binary(
    name: str, a: ArrayLike, b: ArrayLike, out: Floats | None, threads: int | None
) -> Floats:
    first, second = floats("a", a), floats("b", b)
    if first.shape[-second.ndim :] != second.shape:
        sizes = zip_longest(first.shape[::-1], second.shape[::-1], fillvalue=1)
        shape = tuple(other if own == 1 else own for own, other in sizes)[::-1]
        if shape != first.shape:
            first = floats("a", np.broadcast_to(first, shape))
    return call(name, b"", (first, second), first.shape, out, threads)


def add(
    a: ArrayLike, b: ArrayLike, *, out: Floats | None = None, threads: int | None = None
) -> Floats:
    """`a + b`, broadcast as in NumPy. A size of `b` may also divide that of `a`, and repeats."""
    return _binary("add", a, b, out, threads)


def sub(
    a: ArrayLike, b: ArrayLike, *, out: Floats | None = None, threads: int | None = None
) -> Floats:
    """`a - b`, broadcast as in `add`."""
    return _binary("sub", a, b, out, threads)


def mul(
    a: ArrayLike, b: ArrayLike, *, out: Floats | None = None, threads: int | None = None
) -> Floats:
    """`a * b`, broadcast as in `add`."""
    return _binary("mul", a, b, out, threads)


def div(
    a: ArrayLike, b: ArrayLike, *, out: Floats | None = None, threads: int | None = None
) -> Floats:
    """`a / b`, broadcast as in `add`."""
    return _binary("div", a, b, out, threads)


def _function(name: str, *others: str) -> bytes:
    if not isinstance(name, str) or name.lower() not in _UNARY:
        choices = ", ".join((*FUNCTIONS, *others))
        raise ValueError(f"there is no function {name!r}; choose from {choices}")
    return _UNARY[name.lower()]


def unary(
    function: str, x: ArrayLike, *, out: Floats | None = None, threads: int | None = None
) -> Floats:
    """One of FUNCTIONS, applied to each item."""
    params, values = _function(function), floats("x", x)
    return call("unary", params, (values,), values.shape, out, threads)


def scale(
    x: ArrayLike,
    factor: float,
    bias: float = 0.0,
    *,
    out: Floats | None = None,
    threads: int | None = None,
) -> Floats:
    """`factor * x + bias`."""
    params, values = parameters("Iff", function=_SCALE, factor=factor, bias=bias), floats("x", x)
    return call("unary", params, (values,), values.shape, out, threads)


def glu(
    function: str,
    x: ArrayLike,
    gate: ArrayLike | None = None,
    *,
    swapped: bool = False,
    alpha: float = 1.702,
    limit: float = 7.0,
    out: Floats | None = None,
    threads: int | None = None,
) -> Floats:
    """`function(x) * gate`. Without `gate`, the two are the halves of each row of `x`.

    `swapped` exchanges them. The function "swiglu_oai" alone reads `alpha` and `limit`.
    """
    if isinstance(function, str) and function.lower() == "swiglu_oai":
        params = parameters("Iff", function=_SWIGLU_OAI, alpha=alpha, limit=limit)
    else:
        params = _function(function, "swiglu_oai")
    values = floats("x", x)
    if gate is None:
        need_dimensions("x", values, 1, "(..., 2 * columns)")
        half, odd = divmod(values.shape[-1], 2)
        if odd:
            raise ValueError(f"without a gate, x needs rows of even length, not {values.shape[-1]}")
        pair = values[..., :half], values[..., half:]
    else:
        pair = values, floats("gate", gate)
    return call("glu", params, pair[::-1] if swapped else pair, pair[0].shape, out, threads)
