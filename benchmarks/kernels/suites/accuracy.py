"""ggml reads our blocks, and our errors are no worse than its own."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

import edgequant

from ..ggml import Ggml, Graph
from ..products import FLOATS, QUANTIZED, normal
from ..report import Row, Settings, at_most, print_table

SHAPE = (256, 4096)


def _distributions(shape: tuple[int, int]) -> dict[str, NDArray[np.float32]]:
    random = np.random.default_rng(shape)
    samples = {
        "normal": random.normal(0, 0.02, shape),
        "uniform": random.uniform(-1, 1, shape),
        "heavy tails": random.standard_t(3, shape) * 0.02,
        "outliers": random.normal(size=shape) * np.where(random.random(shape[1]) < 0.01, 30, 1),
        "shifted": random.normal(1, 0.5, shape),
        "sparse": random.normal(size=shape) * (random.random(shape) < 0.2),
    }
    return {name: values.astype(np.float32) for name, values in samples.items()}


def _squared_error(values: NDArray[Any], exact: NDArray[Any]) -> float:
    return float(np.square(values.astype(np.float64) - exact).sum())


def _show(title: str, ratios: dict[str, dict[str, float]]) -> dict[str, float]:
    lines = [[name, *(f"{r:.3f}" for r in line.values())] for name, line in ratios.items()]
    print_table(title, ["Data", *next(iter(ratios.values()))], lines)
    return {f"{key}, {name}": r for name, line in ratios.items() for key, r in line.items()}


def _quantizers(ggml: Ggml) -> Iterator[Row]:
    ratios: dict[str, dict[str, float]] = {}
    misread = set()
    for name, values in _distributions(SHAPE).items():
        for format in QUANTIZED:
            w = edgequant.quantize(values, format)
            ours = ggml.dequantize(w.blocks(), format)
            theirs = ggml.dequantize(ggml.quantize(values, format), format)
            if not np.array_equal(ours, w.dequantize()):
                misread.add(format)
            ratio = _squared_error(ours, values) / _squared_error(theirs, values)
            ratios.setdefault(name, {})[format] = ratio
    measured = f"differs for {', '.join(sorted(misread))}" if misread else "the same values"
    yield Row("ggml reads our blocks", "the same values", measured, not misread)
    yield at_most("Quantizer error", _show("Quantizer: squared error / ggml's", ratios), 1.02)


def _product_ratio(ggml: Ggml, w: edgequant.Tensor, x: NDArray[np.float32], batch: int) -> float:
    ours = theirs = 0.0
    blocks, weights = w.blocks(), w.dequantize().astype(np.float64)
    for rows in x.reshape(-1, batch, x.shape[1]):
        exact = rows @ weights.T
        with Graph(ggml) as graph:
            y = graph.op("mul_mat", graph.weights(blocks, w.format, w.shape), graph.tensor(rows))
            graph.compile(y)()
            theirs += _squared_error(graph.read(y), exact)
        ours += _squared_error(edgequant.matmul(rows, w), exact)
    return ours / theirs


def run(settings: Settings) -> Iterator[Row]:
    ggml = Ggml(settings.peer, settings.threads)
    yield from _quantizers(ggml)
    weights = [edgequant.quantize(normal(*SHAPE) * 0.02, format) for format in QUANTIZED + FLOATS]
    ratios = {
        f"{name}, batch {batch}": {w.format: _product_ratio(ggml, w, x, batch) for w in weights}
        for name, x in _distributions((16, SHAPE[1])).items()
        for batch in (1, 16)
    }
    yield at_most("Matmul error", _show("Matmul: squared error / ggml's", ratios), 1.5)
