import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import FLOATS, QUANTIZED, block_size, gguf_values, normal, relative_error, tensor

import edgequant

each_format = pytest.mark.parametrize("format", edgequant.FORMATS)


def exact_product(x, w):
    return np.asarray(x, np.float64) @ gguf_values(w).astype(np.float64).T


@each_format
@pytest.mark.parametrize("batch", [1, 7])
def test_the_error_is_that_of_8_bit_activations(path, format, batch):
    x, w = normal(batch, 2048), tensor(format, 200, 2048)
    limit = 1e-13 if format in FLOATS else 4e-5
    assert relative_error(edgequant.matmul(x, w), exact_product(x, w)) < limit


@given(
    format=st.sampled_from(edgequant.FORMATS),
    batch=st.integers(1, 9) | st.sampled_from([63, 64, 65, 130, 513, 577]),
    rows=st.integers(1, 100),
    cols=st.integers(1, 800),
)
def test_any_shape_is_right_when_activations_lose_nothing(path, format, batch, rows, cols):
    cols += -cols % block_size(format)
    x = np.random.default_rng(batch).integers(-127, 128, (batch, cols))
    x[:, ::32] = 127
    w = tensor(format, rows, cols)
    bound = 2e-6 * np.abs(x) @ np.abs(gguf_values(w)).T + 1e-3
    assert (np.abs(edgequant.matmul(x, w) - exact_product(x, w)) <= bound).all()


@each_format
@pytest.mark.parametrize("batch", [1, 70])
def test_the_thread_count_changes_no_bit(path, format, batch):
    x, w = normal(batch, 1024), tensor(format, 601, 1024)
    expected = edgequant.matmul(x, w, threads=1)
    for threads in (2, 3, 7, None, 2**40):
        assert np.array_equal(edgequant.matmul(x, w, threads=threads), expected)


@pytest.mark.parametrize("format", QUANTIZED)
def test_a_row_does_not_depend_on_its_batch(path, format):
    x, w = normal(7, 512), tensor(format, 40, 512)
    assert np.array_equal(edgequant.matmul(x, w), [edgequant.matmul(row, w) for row in x])


@pytest.mark.parametrize("shape", [(45,), (2, 3, 45), (3, 1), (), (2, 1, 45)])
@pytest.mark.parametrize("format", ["Q4_1", "F16"])
def test_the_addend_is_broadcast(path, format, shape):
    x, w, addend = normal(2, 3, 64), tensor(format, 45, 64), normal(*shape, seed=5)
    assert np.array_equal(edgequant.matmul(x, w, add=addend), edgequant.matmul(x, w) + addend)


@pytest.mark.parametrize(
    "convert",
    [
        np.float64,
        np.float16,
        np.int16,
        np.asfortranarray,
        np.ndarray.tolist,
        lambda x: x.astype(x.dtype.newbyteorder()),
        lambda x: x[::-1, ::-1].copy()[::-1, ::-1],
        lambda x: np.frombuffer(x.tobytes(), np.float32).reshape(x.shape),
        lambda x: np.frombuffer(b"x" + x.tobytes(), np.float32, offset=1).reshape(x.shape),
    ],
)
def test_activations_may_have_any_real_type_and_layout(convert):
    x, w = np.round(normal(3, 64) * 20), tensor("Q8_0", 5, 64)
    y = edgequant.matmul(convert(x), w)
    assert y.dtype == np.float32
    assert np.array_equal(y, edgequant.matmul(x, w))


@pytest.mark.parametrize("format", ["Q4_K", "F32"])
@pytest.mark.parametrize(
    ("batch", "rows", "cols"), [(0, 3, 256), (2, 0, 256), (2, 3, 0), (1, 3, 0)]
)
def test_empty_products(path, format, batch, rows, cols):
    y = edgequant.matmul(np.ones((batch, cols)), tensor(format, rows, cols), add=2)
    assert np.array_equal(y, np.full((batch, rows), 2))


@each_format
def test_extreme_rows_stay_in_their_row(path, format):
    x, w = np.tile(normal(256), (7, 1)), tensor(format, 33, 256)
    x *= np.float32([[1], [0], [2.0**100], [2.0**-90], [1], [1], [1e-40]])
    x[4, 77], x[5, 200] = np.nan, np.inf
    plain, zero, huge, tiny, nan, infinite, subnormal = edgequant.matmul(x, w)
    assert not zero.any()
    assert np.array_equal(huge, plain * np.float32(2.0**100))
    assert np.array_equal(tiny, plain * np.float32(2.0**-90))
    assert np.isnan(nan).all()
    assert (np.isinf if format in FLOATS else np.isnan)(infinite).all()
    assert np.abs(subnormal).max() < 1e-37


@pytest.mark.parametrize(
    ("changes", "error", "message"),
    [
        ({"x": np.ones((2, 32))}, ValueError, "x has 32 columns, but the weights are 5 x 64"),
        ({"x": 1.0}, ValueError, "at least one dimension"),
        ({"x": ["a"] * 64}, TypeError, "x must hold real numbers"),
        ({"w": np.ones((5, 64))}, TypeError, "must be an edgequant.Tensor, not ndarray"),
        ({"add": np.ones(4)}, ValueError, r"add has the shape \(4,\)"),
        ({"threads": 0}, ValueError, "threads must be at least 1"),
        ({"threads": 1.5}, TypeError, "threads must be an integer"),
    ],
)
def test_bad_input_names_its_cause(changes, error, message):
    with pytest.raises(error, match=message):
        edgequant.matmul(**{"x": np.ones((2, 64)), "w": tensor("Q4_0", 5, 64)} | changes)


def test_it_is_recorded_among_operators():
    x, w = normal(2, 32), tensor("Q8_0", 3, 32)
    with edgequant.ops.record() as operators:
        y = edgequant.matmul(edgequant.ops.scale(x, 2), w, add=1)
    operators.run()
    assert np.array_equal(y, edgequant.matmul(2 * x, w, add=1))
