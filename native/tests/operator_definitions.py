"""Each operator in NumPy and float64, with the name and arguments that it has in edgequant.ops."""

import math

import numpy as np


def wide(array):
    return np.asarray(array, np.float64)


def repeated(array, shape):
    array = wide(array)[(np.newaxis,) * (len(shape) - np.ndim(array))]
    return np.tile(array, [n // (own or 1) for n, own in zip(shape, array.shape, strict=True)])


def _binary(function):
    return lambda a, b: function(wide(a), repeated(b, a.shape))


add, sub, mul, div = map(_binary, (np.add, np.subtract, np.multiply, np.divide))


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


FUNCTIONS = {
    "neg": np.negative,
    "abs": np.abs,
    "relu": lambda x: np.maximum(x, 0),
    "step": lambda x: wide(x > 0),
    "exp": np.exp,
    "log": np.log,
    "tanh": np.tanh,
    "sigmoid": sigmoid,
    "sqr": np.square,
    "sqrt": np.sqrt,
    "silu": lambda x: x * sigmoid(x),
    "gelu": lambda x: x / 2 * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3))),
    "gelu_quick": lambda x: x * sigmoid(1.702 * x),
    "gelu_erf": lambda x: x / 2 * (1 + np.vectorize(math.erf, [float])(x / math.sqrt(2))),
    "softplus": lambda x: np.logaddexp(0, x),
}


def unary(function, x):
    return FUNCTIONS[function](wide(x))


def scale(x, factor, bias):
    return factor * wide(x) + bias


def glu(function, x, gate=None, swapped=False, alpha=1.702, limit=7.0):
    pair = np.split(wide(x), 2, -1) if gate is None else [wide(x), wide(gate)]
    x, gate = pair[::-1] if swapped else pair
    if function != "swiglu_oai":
        return unary(function, x) * gate
    x = np.minimum(x, limit)
    return x * sigmoid(alpha * x) * (np.clip(gate, -limit, limit) + 1)


def _divided(x, size, weight=None):
    return np.where(size == 0, 0, x / size) * (1 if weight is None else wide(weight))


def rms_norm(x, weight=None, eps=1e-6):
    return _divided(x, np.sqrt((wide(x) ** 2).sum(-1, keepdims=True) / x.shape[-1] + eps), weight)


def l2_norm(x, weight=None, eps=1e-6):
    return _divided(x, np.maximum(np.linalg.norm(wide(x), axis=-1, keepdims=True), eps), weight)


def layer_norm(x, weight=None, eps=1e-6):
    return rms_norm(x - wide(x).sum(-1, keepdims=True) / x.shape[-1], weight, eps)


def _slopes(heads, max_bias):
    n = 2 ** math.floor(math.log2(heads or 1))
    h = np.arange(heads)[:, None, None]
    return 2.0 ** np.where(h < n, -max_bias * (h + 1) / n, -max_bias * (2 * (h - n) + 1) / (2 * n))


def softmax(x, mask=None, sinks=None, scale=1.0, max_bias=0.0):
    z = scale * wide(x)
    if mask is not None:
        z = z + _slopes(x.shape[-3], max_bias) * repeated(mask, x.shape)
    sink = -np.inf if sinks is None else wide(sinks)[:, None, None]
    z = np.concatenate([z, np.broadcast_to(sink, (*z.shape[:-1], 1))], -1)
    weights = np.exp(z - z.max(-1, keepdims=True, initial=-1e300))
    return _divided(weights[..., :-1], weights.sum(-1, keepdims=True))


def rope(x, positions, factors=None, dims=None, neox=False, base=1e4, freq_scale=1.0, **yarn):
    dims = x.shape[-1] if dims is None else dims
    pair = np.arange(dims // 2)
    t = np.outer(positions, base ** (-2 * pair / dims)) / (1 if factors is None else wide(factors))
    angle, magnitude = freq_scale * t, yarn.get("attn_factor", 1.0)
    if yarn.get("ext_factor"):
        turns = np.array([yarn["beta_fast"], yarn["beta_slow"]])
        fast, slow = (
            dims * np.log(yarn["original_context"] / (2 * np.pi * turns)) / np.log(base) / 2
        )
        low, high = max(0, math.floor(fast)), min(dims - 1, math.ceil(slow))
        ramp = yarn["ext_factor"] * (1 - np.clip((pair - low) / max(0.001, high - low), 0, 1))
        angle = angle * (1 - ramp) + t * ramp
        magnitude *= 1 + 0.1 * math.log(1 / freq_scale)
    first, second = (pair, pair + dims // 2) if neox else (2 * pair, 2 * pair + 1)
    y = x.astype(np.float64)
    turned = (y[..., first] + 1j * y[..., second]) * magnitude * np.exp(1j * angle)[:, None]
    y[..., first], y[..., second] = turned.real, turned.imag
    return y


def attention(q, k, v, mask=None, sinks=None, positions=None, scale=None, max_bias=0, softcap=0):
    for axis in 0, 1:
        k, v = (wide(a).repeat(q.shape[axis] // (a.shape[axis] or 1), axis) for a in (k, v))
    scores = q @ k.swapaxes(-1, -2) * ((q.shape[-1] or 1) ** -0.5 if scale is None else scale)
    if softcap:
        scores = softcap * np.tanh(scores / softcap)
    if positions is not None:
        scores = np.where(np.arange(k.shape[-2]) > positions[:, None], -np.inf, scores)
    return (softmax(scores, mask, sinks, 1.0, max_bias) @ v).swapaxes(1, 2)


def ssm_conv(x, w):
    tokens = x.shape[-1] - w.shape[1] + 1
    terms = (wide(x[..., tap : tap + tokens]) * w[:, [tap]] for tap in range(w.shape[1]))
    return sum(terms).swapaxes(-1, -2)


def delta_net(q, k, v, g, beta, state, slots=None):
    batch, tokens, heads, size = v.shape
    q, k = (wide(a).repeat(batch // (len(a) or 1), 0) for a in (q, k))
    q, k = (a[:, :, np.arange(heads) % (a.shape[2] or 1)] for a in (q, k))
    decay = np.exp(wide(g if g.ndim == 4 else g[..., None]))
    out, states = np.empty(v.shape), [wide(state)]
    for t in range(tokens):
        m = states[0] * decay[:, t, :, None, :]
        change = beta[:, t, :, None] * (v[:, t] - np.einsum("bhji,bhi->bhj", m, k[:, t]))
        states.insert(0, m + change[..., None] * k[:, t, :, None, :])
        out[:, t] = np.einsum("bhji,bhi->bhj", states[0], q[:, t]) / math.sqrt(size or 1)
    return out, states[0] if slots is None else np.stack(states[:slots])


def add_id(x, table, ids):
    return wide(x) + np.where(ids[..., None] < 0, 0, table[ids])


def get_rows(table, ids):
    return wide(table[ids] if table.ndim == 2 else np.take_along_axis(table, ids[..., None], -2))


def set_rows(table, ids, x):
    for source, row in enumerate(ids):
        table[..., row, :] = x[..., source, :]


def concat(a, b, axis):
    return np.concatenate([a, b], axis)


def copy(x, dtype=np.float32, out=None):
    if out is None:
        return x.astype(np.float32).astype(dtype)
    out[...] = x.astype(np.float32).reshape(out.shape)
    return out
