"""The same matmul on both sides."""

from collections.abc import Iterator, Sequence
from functools import cache, partial

import numpy as np
from numpy.typing import NDArray

import edgequant

from .ggml import Ggml, Graph
from .report import Settings, print_table
from .timing import race

QUANTIZED = [name for name in edgequant.FORMATS if name.startswith("Q")]
FLOATS = [name for name in edgequant.FORMATS if name not in QUANTIZED]

Shape = tuple[int, int, int]  # rows of activations, then the rows and columns of the weights


def normal(*shape: int, seed: int = 0) -> NDArray[np.float32]:
    return np.random.default_rng(seed).standard_normal(shape, np.float32)


@cache
def _sample(format: str, cols: int) -> NDArray[np.uint8]:
    return edgequant.quantize(normal(61, cols) * 0.02, format).blocks()


def sample_blocks(format: str, rows: int, cols: int) -> NDArray[np.uint8]:
    """Realistic blocks. Rows repeat, which saves quantizing and cannot change a speed."""
    sample = _sample(format, cols)
    return sample[np.arange(rows) % len(sample)]


def time_product(ggml: Ggml, settings: Settings, format: str, shape: Shape) -> list[float]:
    """Seconds per call, ours and ggml's, after checking that the two agree."""
    batch, rows, cols = shape
    blocks, x = sample_blocks(format, rows, cols), normal(batch, cols, seed=1)
    w = edgequant.Tensor(blocks, format, (rows, cols))
    ours = partial(edgequant.matmul, x, w, threads=settings.threads)
    with Graph(ggml) as graph:
        y = graph.op("mul_mat", graph.weights(blocks, format, w.shape), graph.tensor(x))
        times = race(ours, graph.compile(y), rounds=settings.rounds)
        if not np.linalg.norm(ours() - graph.read(y)) < 0.05 * np.linalg.norm(ours()):
            raise AssertionError(f"the two sides disagree on {format} {shape}")
    return times


def compare(
    ggml: Ggml,
    settings: Settings,
    title: str,
    shapes: Sequence[Shape],
    formats: Sequence[str] = QUANTIZED,
) -> dict[str, float]:
    """Print GOP/s for each shape and format, and return our speed-ups."""
    ratios: dict[str, float] = {}

    def cells(shape: Shape) -> Iterator[str]:
        batch, rows, cols = shape
        yield (label := f"{batch} by {rows} x {cols}")
        for format in formats:
            if format.endswith("_K") and cols % 256:
                yield "-"
                continue
            ours, theirs = time_product(ggml, settings, format, shape)
            ratios[f"{format}, {label}"] = theirs / ours
            work = 2e-9 * batch * rows * cols
            yield f"{work / ours:.0f} / {work / theirs:.0f}"

    lines = [list(cells(shape)) for shape in shapes]
    print_table(f"{title}: GOP/s, edgequant / ggml", ["Shape", *formats], lines)
    return ratios
