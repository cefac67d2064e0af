"""Every operator but matmul, at the sizes of a model 4096 wide, for edgequant and for ggml."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import gguf
import numpy as np
from numpy.typing import NDArray

import edgequant
from edgequant import ops

from .ggml import Ggml, Graph
from .report import Settings, print_table
from .timing import race

WIDTH, HEADS, KEY_HEADS, HEAD, KEYS = 4096, 32, 8, 128, 512
TOKENS = (1, 128)


class Case(NamedTuple):
    name: str
    ours: Callable[[], Any]
    theirs: Callable[[], Any]


_random = np.random.default_rng(0)


def _floats(*shape: int, low: float = -2, high: float = 2) -> NDArray[np.float32]:
    """On a cache line, as ggml's tensors and our recorded results are."""
    memory = np.empty(int(np.prod(shape)) + 16, np.float32)
    values = memory[-memory.ctypes.data % 64 // 4 :][: memory.size - 16].reshape(shape)
    values[...] = _random.uniform(low, high, shape)
    return values


def _elementwise(g: Graph, tokens: int) -> Iterator[Case]:
    x, other, row = _floats(tokens, WIDTH), _floats(tokens, WIDTH, low=0.5), _floats(WIDTH, low=0.5)
    tx, tother, trow = map(g.tensor, (x, other, row))
    for name in "add", "sub", "mul", "div":
        yield Case(name, partial(getattr(ops, name), x, other), partial(g.op, name, tx, tother))
    yield Case("mul by a row", partial(ops.mul, x, row), partial(g.op, "mul", tx, trow))
    for name in ops.FUNCTIONS:
        ours, theirs = (other, tother) if name in ("log", "sqrt") else (x, tx)
        yield Case(name, partial(ops.unary, name, ours), partial(g.op, name, theirs))
    yield Case("scale", partial(ops.scale, x, 2, 1), partial(g.op, "scale_bias", tx, 2.0, 1.0))
    gated = {"swiglu": "silu", "reglu": "relu", "geglu": "gelu"}
    gated |= {"geglu_erf": "gelu_erf", "geglu_quick": "gelu_quick"}
    for name, function in gated.items():
        theirs = partial(g.op, f"{name}_split", tx, tother)
        yield Case(name, partial(ops.glu, function, x, other), theirs)
    theirs = partial(g.op, "swiglu_oai", tx, tother, 1.702, 7.0)
    yield Case("swiglu_oai", partial(ops.glu, "swiglu_oai", x, other), theirs)
    for name, their_name in {
        "rms_norm": "rms_norm",
        "l2_norm": "l2_norm",
        "layer_norm": "norm",
    }.items():
        yield Case(name, partial(getattr(ops, name), x), partial(g.op, their_name, tx, 1e-6))
    yield Case(
        "rms_norm with a weight",
        partial(ops.rms_norm, x, row),
        lambda: g.op("mul", g.op("rms_norm", tx, 1e-6), trow),
    )


def _attention(ggml: Ggml, g: Graph, tokens: int) -> Iterator[Case]:
    positions = np.arange(KEYS - tokens, KEYS, dtype=np.int32)
    mask = np.where(np.arange(KEYS) > positions[:, None], -np.inf, 0).astype(np.float16)
    scores, sinks, x = _floats(HEADS, tokens, KEYS), _floats(HEADS), _floats(tokens, HEADS, HEAD)
    factors, q = _floats(HEAD // 2, low=1, high=8), _floats(HEADS, tokens, HEAD)
    k, v = _floats(2, KEY_HEADS, KEYS, HEAD).astype(np.float16)

    def with_sinks(name: str, *arguments: object) -> Any:
        result = g.op(f"{name}_ext", *arguments)
        adder = "soft_max_add_sinks" if name == "soft_max" else "flash_attn_ext_add_sinks"
        ggml.call(f"ggml_{adder}", result, g.tensor(sinks), result=None)
        return result

    yield Case("softmax", partial(ops.softmax, scores), partial(g.op, "soft_max", g.tensor(scores)))
    yield Case(
        "softmax with mask and sinks",
        partial(ops.softmax, scores, mask=mask, sinks=sinks, scale=0.5),
        partial(with_sinks, "soft_max", g.tensor(scores), g.tensor(mask), 0.5, 0.0),
    )
    for name, mode in ("rope", 0), ("rope, NeoX", 2):
        settings = HEAD, mode, 0, 1e4, 1.0, 0.0, 1.0, 32.0, 1.0
        yield Case(
            name,
            partial(ops.rope, x, positions, factors=factors, neox=bool(mode)),
            partial(g.op, "rope_ext", *map(g.tensor, (x, positions, factors)), *settings),
        )
    yield Case(
        "attention",
        partial(ops.attention, q, k, v, mask=mask, sinks=sinks),
        partial(with_sinks, "flash_attn", *map(g.tensor, (q, k, v, mask)), HEAD**-0.5, 0.0, 0.0),
    )


def _recurrent(g: Graph, tokens: int) -> Iterator[Case]:
    x, w = _floats(1, WIDTH, 3 + tokens), _floats(WIDTH, 4)
    yield Case(
        "ssm_conv", partial(ops.ssm_conv, x, w), partial(g.op, "ssm_conv", *map(g.tensor, (x, w)))
    )
    q, k, v = _floats(3, 1, tokens, HEADS, HEAD, low=-0.1, high=0.1)
    beta, state = _floats(1, tokens, HEADS, 1, low=0, high=1), _floats(1, HEADS, HEAD, HEAD)
    for name, gates in ("delta_net", 1), ("delta_net, gated by channel", HEAD):
        arrays = q, k, v, _floats(1, tokens, HEADS, gates, low=-0.2, high=0), beta, state
        theirs = partial(g.op, "gated_delta_net", *map(g.tensor, arrays), 1)
        yield Case(name, partial(ops.delta_net, *arrays), theirs)


def _moving(g: Graph, tokens: int) -> Iterator[Case]:
    x, table, experts = _floats(tokens, WIDTH), _floats(256, WIDTH), _floats(tokens, 4, WIDTH)
    ids = _random.permutation(256)[:tokens].astype(np.int32)
    picks = _random.integers(256, size=(tokens, 4), dtype=np.int32)
    tx, ttable, tids = map(g.tensor, (x, table, ids))
    yield Case(
        "add_id",
        partial(ops.add_id, experts, table, picks),
        partial(g.op, "add_id", g.tensor(experts), ttable, g.tensor(picks)),
    )
    yield Case(
        "get_rows", partial(ops.get_rows, table, ids), partial(g.op, "get_rows", ttable, tids)
    )
    w = edgequant.quantize(table, "Q8_0")  # a format that ggml does not repack, and so can look up
    theirs = partial(g.op, "get_rows", g.weights(w.blocks(), w.format, w.shape), tids)
    yield Case("get_rows of Q8_0", partial(ops.get_rows, w, ids), theirs)
    cache = table.view(np.float16)[:128].reshape(256, WIDTH)
    cache[:] = 0

    def set_rows() -> Any:
        ops.set_rows(cache, ids, x)
        return cache

    yield Case("set_rows to F16", set_rows, partial(g.op, "set_rows", g.tensor(cache), tx, tids))
    yield Case("concat", partial(ops.concat, x, x), partial(g.op, "concat", tx, tx, 1))
    past, new = _floats(WIDTH, 3), _floats(WIDTH, tokens)
    theirs = partial(g.op, "concat", g.tensor(past), g.tensor(new), 0)
    yield Case("concat within rows", partial(ops.concat, past, new, 1), theirs)
    yield Case("copy", partial(ops.copy, x), partial(g.op, "cont", tx))
    yield Case("transpose", partial(ops.copy, x.T), lambda: g.op("cont", g.op("transpose", tx)))
    theirs = partial(g.op, "cast", tx, gguf.GGMLQuantizationType.F16)
    yield Case("copy to F16", partial(ops.copy, x, dtype=np.float16), theirs)


def _time(g: Graph, case: Case, settings: Settings) -> list[float]:
    """Each side runs what it has prepared: our list and ggml's planned graph. They must agree."""
    with ops.record() as operators:
        result = case.ours()
    tensor = case.theirs()
    threads = settings.threads
    seconds = race(
        lambda: operators.run(threads=threads), g.compile(tensor), rounds=settings.rounds
    )
    ours = np.concatenate(result if isinstance(result, tuple) else [result], axis=None)
    if ours.dtype == np.float16:
        tensor = g.op("cast", tensor, gguf.GGMLQuantizationType.F32)
        g.compile(tensor)()
    # Loose, because ggml keeps some sums and tables in F16.
    np.testing.assert_allclose(ours, g.read(tensor).ravel(), 2e-3, 5e-3, err_msg=case.name)
    return seconds


def compare(ggml: Ggml, settings: Settings, title: str) -> dict[str, float]:
    """Print a table, and return each case's speed-up."""
    ratios: dict[str, float] = {}
    lines: dict[str, list[str]] = {}
    for tokens in TOKENS:
        for family in _elementwise, partial(_attention, ggml), _recurrent, _moving:
            with Graph(ggml) as g:
                for case in family(g, tokens):
                    ours, theirs = _time(g, case, settings)
                    ratios[f"{case.name}, {tokens} tokens"] = theirs / ours
                    cells = f"{ours * 1e6:.1f}", f"{theirs * 1e6:.1f}", f"{theirs / ours:.2f}x"
                    lines.setdefault(case.name, [case.name]).extend(cells)
    header = [cell for tokens in TOKENS for cell in (f"{tokens} tokens", "ggml", "Speed-up")]
    print_table(f"{title}, in microseconds", ["Operator", *header], list(lines.values()))
    return ratios
