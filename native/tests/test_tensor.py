import copy
import pickle

import gguf
import numpy as np
import pytest
from samples import QUANTIZED, gguf_values, kind, random_bytes, tensor

import edgequant

each_format = pytest.mark.parametrize("format", edgequant.FORMATS)


def test_the_thirteen_formats_are_there():
    legacy = {"Q4_0", "Q4_1", "Q5_0", "Q5_1", "Q8_0"}
    k_quants = {f"Q{bits}_K" for bits in range(2, 7)}
    assert set(edgequant.FORMATS) == legacy | k_quants | {"F16", "BF16", "F32"}


@each_format
def test_any_bytes_dequantize_as_the_gguf_package_does(path, format):
    """Random bytes include subnormal, infinite and NaN scales."""
    blocks = random_bytes(format, 131, 1024)
    with np.errstate(all="ignore"):
        expected = gguf.dequantize(blocks, kind(format))
    values = edgequant.Tensor(blocks, format, (131, 1024)).dequantize()
    nan = np.isnan(expected)
    assert np.array_equal(np.isnan(values), nan)
    assert np.array_equal(values.view(np.uint32)[~nan], expected.view(np.uint32)[~nan])


def test_a_large_result_is_an_ordinary_array():
    w = edgequant.Tensor(np.tile(tensor("Q4_0", 1, 4096).blocks(), (1025, 1)), "Q4_0", (1025, 4096))
    values = w.dequantize()
    assert values.flags.c_contiguous
    assert values.flags.writeable
    assert np.array_equal(values, gguf_values(w))


@each_format
def test_blocks_come_back_unchanged(format):
    blocks = random_bytes(format, 37, 512)
    assert np.array_equal(edgequant.Tensor(blocks, format, (37, 512)).blocks(), blocks)


@each_format
def test_a_tensor_is_hardly_larger_than_its_blocks(format):
    blocks = random_bytes(format, 289, 256)  # the most padding that the documented bound covers
    assert blocks.size <= edgequant.Tensor(blocks, format, (289, 256)).nbytes <= 1.15 * blocks.size


def test_a_tensor_ignores_later_changes_to_its_source():
    blocks = tensor("Q4_K", 3, 256).blocks()
    w = edgequant.Tensor(blocks, "Q4_K", (3, 256))
    before = w.dequantize()
    blocks[:] = 0
    w.blocks()[:] = 0
    assert before.any()
    assert np.array_equal(w.dequantize(), before)


@pytest.mark.parametrize(
    "convert",
    [
        bytes,
        bytearray,
        memoryview,
        np.asfortranarray,
        np.ravel,
        lambda blocks: np.repeat(blocks, 2, axis=1)[:, ::2],
        lambda blocks: np.frombuffer(b"x" + blocks.tobytes(), np.uint8, offset=1),
    ],
)
def test_blocks_may_come_in_any_container(convert):
    blocks = random_bytes("Q5_1", 3, 64)
    assert np.array_equal(edgequant.Tensor(convert(blocks), "q5_1", [3, 64]).blocks(), blocks)


@pytest.mark.parametrize("duplicate", [copy.copy, lambda w: pickle.loads(pickle.dumps(w))])
def test_a_copy_outlives_its_original(duplicate):
    w = tensor("Q6_K", 2, 256)
    expected, twin = w.dequantize(), duplicate(w)
    del w
    assert repr(twin) == "<edgequant.Tensor Q6_K 2 x 256>"
    assert np.array_equal(twin.dequantize(), expected)


@pytest.mark.parametrize("format", QUANTIZED)
@pytest.mark.parametrize("shape", [(0, 256), (5, 0), (0, 0)])
def test_empty_tensors(format, shape):
    w = edgequant.Tensor(b"", format, shape)
    assert w.dequantize().shape == shape
    assert w.blocks().size == w.nbytes == 0


@pytest.mark.parametrize(
    ("blocks", "format", "shape", "error", "message"),
    [
        (bytes(17), "Q4_0", (1, 32), ValueError, "1 x 32 Q4_0 matrix takes 18 bytes, not 17"),
        (bytes(144), "Q4_K", (8, 32), ValueError, "Q4_K needs a multiple of 256 columns, not 32"),
        (bytes(18), "IQ4_NL", (1, 32), ValueError, "unsupported format 'IQ4_NL'; choose from"),
        (bytes(18), 2, (1, 32), TypeError, "format must be a name"),
        (bytes(18), "Q4_0", (32,), ValueError, "two dimensions"),
        (bytes(18), "Q4_0", (1.0, 32), TypeError, "two integers"),
        (bytes(18), "Q4_0", (-1, -32), ValueError, "negative or too large"),
        (bytes(18), "Q4_0", (2**64 + 1, 32), ValueError, "negative or too large"),
        (b"", "F32", (2**31, 2**31), ValueError, "too large"),
        (np.zeros(18, np.float32), "Q4_0", (1, 32), TypeError, "uint8 array, not float32"),
        ([0] * 18, "Q4_0", (1, 32), TypeError, "uint8 array, not list"),
    ],
)
def test_bad_input_names_its_cause(blocks, format, shape, error, message):
    with pytest.raises(error, match=message):
        edgequant.Tensor(blocks, format, shape)


@each_format
def test_a_shape_in_ggufs_order_is_refused(format):
    blocks = random_bytes(format, 256, 512)
    with pytest.raises(ValueError, match="reverses GGUF's order"):
        edgequant.Tensor(blocks, format, (512, 256))


@each_format
def test_a_row_for_each_block_is_not_taken_for_a_reversed_shape(format):
    block, size = gguf.GGML_QUANT_SIZES[kind(format)]
    blocks = random_bytes(format, block, 512)
    w = edgequant.Tensor(blocks.reshape(512, size), format, (block, 512))
    assert np.array_equal(w.blocks(), blocks)


def test_an_object_in_place_of_numbers_is_named():
    with pytest.raises(TypeError, match="array must hold real numbers, not Tensor"):
        edgequant.quantize(tensor("Q8_0", 1, 32), "Q4_0")
