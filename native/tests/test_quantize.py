import gguf
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from samples import FLOATS, QUANTIZED, gguf_values, kind, normal, relative_error

import edgequant

each_quantized = pytest.mark.parametrize("format", QUANTIZED)

# The gguf package cannot write K-quants. These are ggml's errors on normal data; the benchmark
# compares with ggml itself, on more kinds of data.
GGML_ERRORS = {"Q2_K": 0.0879, "Q3_K": 0.0228, "Q4_K": 0.00509, "Q5_K": 0.00130, "Q6_K": 0.000315}


@each_quantized
def test_the_error_is_within_two_percent_of_ggmls(format):
    values = normal(64, 1024)
    theirs = GGML_ERRORS.get(format) or relative_error(
        gguf.dequantize(gguf.quantize(values, kind(format)), kind(format)), values
    )
    assert relative_error(gguf_values(edgequant.quantize(values, format)), values) <= 1.02 * theirs


@pytest.mark.parametrize("format", FLOATS)
def test_floats_round_as_the_gguf_package_does(format):
    bits = np.random.default_rng(0).integers(0, 2**32, 1 << 16, np.uint32)
    ties = np.arange(0x3300_0000, 0x4790_0000, 0x1000, np.uint32)
    values = np.concatenate([bits, ties]).view(np.float32)[None]
    with np.errstate(all="ignore"):
        expected = gguf.dequantize(gguf.quantize(values, kind(format)), kind(format))
    assert np.array_equal(gguf_values(edgequant.quantize(values, format)), expected, equal_nan=True)


@each_quantized
@given(arrays(np.float32, (1, 256), elements=st.floats(-1024, 1024, width=32)))
def test_any_moderate_values_come_back_close(format, values):
    step = 2 * np.abs(values).max() / (2 ** int(format[1]) - 1)
    restored = edgequant.quantize(values, format).dequantize()
    assert np.abs(restored - values).max() <= 2 * step + 1e-6


@each_quantized
@pytest.mark.parametrize("value", [0, 1e-42, 1e-20, 1e-5, 1, -3, 60000])
def test_constant_rows(format, value):
    restored = edgequant.quantize(np.full((1, 256), value), format).dequantize()
    assert np.allclose(restored, value, rtol=0.005, atol=1e-6 * bool(value))


@each_quantized
@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf, 3e9, -1e38, 1e300])
def test_a_value_that_cannot_be_stored_is_located(format, value):
    values = np.zeros((70, 512))
    values[41, 300] = values[69, 5] = value
    with pytest.raises(ValueError, match=f"{format} cannot hold the value .* row 41, column 300"):
        edgequant.quantize(values, format)


@each_quantized
def test_threads_and_layout_do_not_change_the_blocks(format):
    values = normal(33, 512)
    expected = edgequant.quantize(values, format, threads=1).blocks()
    other = np.asfortranarray(values.astype(np.float64))
    assert np.array_equal(edgequant.quantize(other, format, threads=3).blocks(), expected)


@pytest.mark.parametrize(
    ("values", "error", "message"),
    [
        (np.zeros(32), ValueError, "two dimensions"),
        (np.zeros((2, 33)), ValueError, "multiple of 32 columns, not 33"),
        (np.zeros((2, 32), complex), TypeError, "real numbers, not complex128"),
        (None, TypeError, "real numbers"),
    ],
)
def test_bad_input_names_its_cause(values, error, message):
    with pytest.raises(error, match=message):
        edgequant.quantize(values, "Q8_0")


@each_quantized
def test_every_format_holds_the_range_of_a_half(format):
    values = np.resize([65504, -65504], (1, 256))
    assert np.allclose(edgequant.quantize(values, format).dequantize(), values, rtol=0.15)


@pytest.mark.parametrize("format", ["Q4_0", "Q5_0"])
@pytest.mark.parametrize("sign", [1, -1])
def test_the_commoner_of_two_equal_extremes_is_exact(format, sign):
    values = np.float32([[-1, *[1] * 31]]) * sign
    assert (edgequant.quantize(values, format).dequantize()[0, 1:] == sign).all()
