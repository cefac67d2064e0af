"""Seeded calls of every operator, with odd sizes and every kind of stride."""

import zlib

import numpy as np
import operator_definitions as definitions


class Dice:
    """`place` gives the memory for an array of a size and type."""

    def __init__(self, name, seed, place=np.empty):
        self.random = np.random.default_rng([zlib.crc32(name.encode()), seed])
        self.place = place
        self.large = seed % 8 == 7  # enough work for several threads

    def pick(self, *choices):
        return choices[self.random.integers(len(choices))]

    def few(self):
        return self.pick(3, 4, 6) if self.large else self.pick(*[1, 1, 2, 3, 4] * 6, 0)

    def width(self):
        if self.large:
            return self.pick(1100, 2307)
        return self.pick(0, 1, 2, 3, 7, 16, 17, 31, 32, 45, 64, 100, 128, 150)

    def shape(self, dimensions=None):
        dimensions = dimensions or (4 if self.large else self.pick(1, 2, 3, 4))
        return (*(self.few() for _ in range(dimensions - 1)), self.width())

    def divisor(self, size):
        return self.pick(*(n for n in range(1, size + 1) if size % n == 0), size)

    def lay_out(self, values, dtype=np.float32, gaps_in_rows=True):
        """The values in an array that is dense, padded, reversed, transposed or sparse."""
        kind = self.pick(*["dense"] * 3, "padded", "reversed", "swapped", "transposed", "sparse")
        order, steps, padding = list(range(values.ndim)), [1] * values.ndim, 0
        if kind == "padded":
            padding = 3
        elif kind == "reversed" and values.ndim > 1:
            steps[-2] = -1
        elif kind == "swapped":
            order[:-1] = order[-2::-1]
        elif kind == "transposed" and gaps_in_rows:
            order.reverse()
        elif kind == "sparse" and gaps_in_rows:
            steps[-1] = -2
        room = [size * abs(step) for size, step in zip(values.shape, steps, strict=True)]
        room[-1] += padding
        memory = self.place(int(np.prod(room)), dtype)
        memory[:] = 99
        array = memory.reshape([room[axis] for axis in order]).transpose(np.argsort(order))
        array = array[tuple(slice(None, None, step) for step in steps)][..., : values.shape[-1]]
        array[...] = values
        return array

    def floats(self, *shape, dtype=np.float32, low=-2, high=2):
        return self.lay_out(self.random.uniform(low, high, shape), dtype)

    def maybe_floats(self, *shape, **options):
        return self.floats(*shape, **options) if self.pick(True, False) else None

    def narrow(self):
        return self.pick(np.float16, np.float32)

    def ids(self, low, high, *shape):
        return self.lay_out(self.random.integers(low, high, shape), self.pick(np.int32, np.int64))

    def mask(self, batch, heads, rows, columns):
        shape = self.divisor(batch), self.divisor(heads), rows, columns
        values = self.random.uniform(-2, 2, shape)
        values[self.random.random(shape) < self.pick(0, 0.3, 0.9)] = -np.inf
        values[..., : self.pick(0, 0, 40)] = -np.inf
        return self.pick(None, self.lay_out(values, self.narrow()))


def _binary(d):
    shape = d.shape()
    other = d.pick(shape, shape[-1:], [d.divisor(size) for size in shape], [1])
    return {"a": d.floats(*shape), "b": d.floats(*other, low=0.5)}


def _unary(d):
    return {"function": d.pick(*definitions.FUNCTIONS), "x": d.floats(*d.shape(), low=-9, high=9)}


def _scale(d):
    return {"x": d.floats(*d.shape()), "factor": -1.5, "bias": d.pick(0, 0.25)}


def _glu(d):
    *rows, width = d.shape()
    gate = d.maybe_floats(*rows, width, low=-9, high=9)
    return {
        "function": d.pick("silu", "gelu", "gelu_erf", "gelu_quick", "relu", "swiglu_oai"),
        "x": d.floats(*rows, width * (2 if gate is None else 1), low=-9, high=9),
        "gate": gate,
        "swapped": d.pick(True, False),
        "alpha": 1.25,
        "limit": 5.0,
    }


def _norm(d):
    shape = d.shape()
    x = d.floats(*shape, **d.pick({}, {"low": 1000, "high": 1001}))
    return {"x": x, "weight": d.maybe_floats(shape[-1]), "eps": d.pick(0, 1e-5, 3.0)}


def _softmax(d):
    shape = d.shape(4)
    return {
        "x": d.floats(*shape, low=-9, high=9),
        "mask": d.mask(*shape),
        "sinks": d.maybe_floats(shape[1]),
        "scale": d.pick(1.0, 0.25, -2.0),
        "max_bias": d.pick(0.0, 8.0),
    }


def _rope(d):
    shape = (4, 31, 5, 130) if d.large else d.pick(d.shape(4), d.shape(4), (1, 2, 1, 1030))
    dims = 2 * d.pick(shape[-1] // 2, shape[-1] // 4)
    yarn = {"ext_factor": 0.75, "beta_fast": 32, "beta_slow": 1, "original_context": 4096}
    return {
        "x": d.floats(*shape),
        "positions": d.ids(-5, d.pick(100, 1_000_000), shape[1]),
        "factors": d.maybe_floats(dims // 2, low=1, high=8),
        "dims": dims,
        "neox": d.pick(True, False),
        "base": d.pick(1e4, 5e5),
        "freq_scale": d.pick(1.0, 0.25),
        "attn_factor": d.pick(1.0, 1.25),
    } | d.pick({}, yarn)


def _attention(d):
    batch, heads = d.pick(1, 2), d.pick(1, 3, 4, 6)
    tokens = d.pick(1, 45) if d.large else d.pick(0, 1, 1, 2, 9, 19)
    keys = 300 if d.large else d.pick(0, 1, 5, 32, 33, 70)
    depth, width = d.pick((64, 64), (7, 130), (40, 3), (16, 16))
    cache = d.divisor(batch), d.divisor(heads), keys
    return {
        "q": d.floats(batch, heads, tokens, depth),
        "k": d.floats(*cache, depth, dtype=d.narrow()),
        "v": d.floats(*cache, width, dtype=d.narrow()),
        "mask": d.mask(batch, heads, tokens, keys),
        "sinks": d.maybe_floats(heads),
        "positions": d.pick(None, d.ids(0, keys, tokens)) if keys else None,
        "scale": d.pick(None, 0.5),
        "max_bias": d.pick(0.0, 8.0),
        "softcap": d.pick(0.0, 2.0),
    }


def _ssm_conv(d):
    channels, taps, tokens = d.width(), d.pick(1, 3, 4, 4, 4, 19), d.pick(0, 1, 1, 3, 16, 37)
    return {"x": d.floats(d.few(), channels, taps - 1 + tokens), "w": d.floats(channels, taps)}


def _delta_net(d):
    batch, tokens, heads = d.pick(1, 2), d.few(), d.few()
    size = d.pick(64, 70) if d.large else d.pick(1, 5, 16, 17, 32)
    shared = d.divisor(batch), tokens, d.divisor(heads), size
    return {
        "q": d.floats(*shared),
        "k": d.floats(*shared, low=-0.3, high=0.3),
        "v": d.floats(batch, tokens, heads, size),
        "g": d.floats(batch, tokens, heads, *d.pick([], [size]), high=0),
        "beta": d.floats(batch, tokens, heads, low=0, high=1),
        "state": d.floats(batch, heads, size, size),
        "slots": d.pick(None, max(tokens - 1, 1)),
    }


def _add_id(d):
    *rows, width = (9, 9, 1100) if d.large else d.shape(3)
    return {"x": d.floats(*rows, width), "table": d.floats(5, width), "ids": d.ids(-1, 5, *rows)}


def _get_rows(d):
    *rows, width = d.shape(4)
    table = d.floats(*d.pick([], rows[:2]), 5, width, dtype=d.narrow())
    return {"table": table, "ids": d.ids(0, 5, *rows)}


def _set_rows(d):
    *planes, _, width = (d.pick(1, 3), 1, 1100) if d.large else d.shape(d.pick(2, 3, 4))
    count = 90 if d.large else d.few()
    table = d.lay_out(np.ones((*planes, 70, width)), d.narrow(), gaps_in_rows=False)
    return {"table": table, "ids": d.ids(0, 70, count), "x": d.floats(*planes, count, width)}


def _concat(d):
    shape = d.shape()
    axis = d.pick(*range(-len(shape), len(shape)))
    other = list(shape)
    other[axis] = d.few()
    a, b = (d.floats(*sizes, dtype=d.narrow()) for sizes in (shape, other))
    return {"a": a, "b": b, "axis": axis}


def _copy(d):
    shape = d.pick(d.shape(), (d.few(), d.pick(16, 37, 80), d.width()))
    x = d.floats(*shape, dtype=d.pick(np.float16, np.float32, np.float32, np.float64))
    out = d.floats(*d.pick(shape, shape[::-1]), dtype=d.narrow())
    return {"x": x} | d.pick({"dtype": d.narrow()}, {"out": out})


SAMPLERS = {
    **dict.fromkeys(["add", "sub", "mul", "div"], _binary),
    **dict.fromkeys(["rms_norm", "l2_norm", "layer_norm"], _norm),
    **{
        sampler.__name__[1:]: sampler
        for sampler in (
            *(_unary, _scale, _glu, _softmax, _rope, _attention, _ssm_conv, _delta_net),
            *(_add_id, _get_rows, _set_rows, _concat, _copy),
        )
    },
}


def sample(name, seed, place=np.empty):
    """The arguments of a call."""
    return SAMPLERS[name](Dice(name, seed, place))


def results(module, name, arguments, **options):
    """The arrays that an operator of `module` gives or changes."""
    with np.errstate(all="ignore"):
        result = getattr(module, name)(**arguments, **options)
    if result is None:
        return (arguments["table"],)
    return result if isinstance(result, tuple) else (result,)


def assert_close(found, expected, note, tolerance=1e-5):
    for ours, theirs in zip(found, expected, strict=True):
        assert ours.shape == theirs.shape, note
        scale = np.abs(theirs[np.isfinite(theirs)]).max(initial=0)
        np.testing.assert_allclose(ours, theirs, tolerance, tolerance * float(scale), err_msg=note)
