"""Test data, and the gguf package as the judge of what it means."""

import gguf
import numpy as np

import edgequant

QUANTIZED = [name for name in edgequant.FORMATS if name.startswith("Q")]
FLOATS = ["F16", "BF16", "F32"]


def kind(format):
    return gguf.GGMLQuantizationType[format]


def block_size(format):
    return gguf.GGML_QUANT_SIZES[kind(format)][0]


def normal(*shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape, np.float32)


def random_bytes(format, rows, cols):
    shape = gguf.quant_shape_to_byte_shape((rows, cols), kind(format))
    return np.random.default_rng(shape).integers(0, 256, shape, np.uint8)


def tensor(format, rows, cols):
    return edgequant.quantize(normal(rows, cols, seed=1), format)


def gguf_values(w):
    with np.errstate(all="ignore"):
        return gguf.dequantize(w.blocks(), kind(w.format))


def relative_error(values, exact):
    """The normalised squared error."""
    exact = np.asarray(exact, np.float64)
    return np.square(values - exact).sum() / np.square(exact).sum()
