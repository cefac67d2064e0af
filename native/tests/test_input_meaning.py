"""An input that means something else than plain numbers is understood or refused."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import edgequant
from edgequant import ops

X = np.random.default_rng(0).normal(size=(2, 4, 32)).astype(np.float32)
W = edgequant.quantize(X[0], "Q8_0")
KEEP = [[1, 1, 1, 0]] * 4

MASK_TAKERS = [
    lambda mask: ops.softmax(X[..., :4], mask=mask),
    lambda mask: ops.attention(X, X, X, mask=mask),
]
NUMBER_TAKERS = [
    lambda a: ops.rms_norm(a),
    lambda a: ops.add(X[0], a),
    lambda a: ops.copy(a),
    lambda a: ops.concat(a, a),
    lambda a: ops.get_rows(a, [1]),
    lambda a: ops.softmax(X, mask=a),
    lambda a: edgequant.matmul(a, W),
    lambda a: edgequant.matmul(X[0], edgequant.quantize(np.eye(32), "F32"), add=a),
    lambda a: edgequant.quantize(a, "F32").dequantize(),
]


def swapped(array):
    return array.astype(array.dtype.newbyteorder())


@pytest.mark.parametrize("take", MASK_TAKERS)
@pytest.mark.parametrize("kind", [None, bool, "u1", "i4", "i8", "f2", "f4", "f8", ">f4"])
def test_a_tokenizers_mask_is_refused(take, kind):
    with pytest.raises((TypeError, ValueError), match="use 0 and -inf"):
        take(KEEP if kind is None else np.array(KEEP, kind))


@pytest.mark.parametrize("take", MASK_TAKERS)
@pytest.mark.parametrize("kind", ["f2", "f4", "f8"])
def test_a_recorded_mask_is_checked_on_each_run(take, kind):
    mask = np.zeros((4, 4), kind)
    with ops.record() as operators:
        y = take(mask)
    mask[:] = [1, 0.5, 0, 0]  # a fair bias
    operators.run()
    assert_array_equal(y, take(mask))
    mask[:] = KEEP
    with pytest.raises(ValueError, match="use 0 and -inf"):
        operators.run()


@pytest.mark.parametrize("take", NUMBER_TAKERS)
@pytest.mark.parametrize(
    "values",
    [
        np.ma.masked_less(X[0], 0),
        list(np.ma.masked_less(X[0], 0)),
        X[0] * 1j,
        X[0].astype("i8").astype("m8[s]"),
        X[0].astype(str),
        X[0].astype(object),
    ],
    ids=["masked", "masked rows", "complex", "durations", "text", "objects"],
)
def test_what_is_not_plain_numbers_is_refused(take, values):
    with pytest.raises(TypeError, match=r"masked array|real numbers"):
        take(values)


@pytest.mark.parametrize("take", NUMBER_TAKERS)
def test_byte_swapped_numbers_are_understood(take):
    assert_array_equal(take(swapped(X[0])), take(X[0]))


def test_byte_swapped_indices_are_understood():
    assert_array_equal(ops.get_rows(X[0], swapped(np.int32([1, 3]))), X[0, [1, 3]])


@pytest.mark.parametrize(
    "call",
    [
        lambda: ops.get_rows(W, np.ma.masked_equal([0, 1], 1)),
        lambda: ops.get_rows(W, [True, False, True, True]),
        lambda: ops.rope(X, [0.5, 1.5]),
        lambda: ops.scale(X, 2, out=np.ma.masked_less(X, 0)),
        lambda: ops.scale(X, 2, out=swapped(X)),
        lambda: ops.set_rows(np.ma.masked_less(X[0], 0), [0], X[0, :1]),
        lambda: ops.scale(X, np.complex64(1j)),
        lambda: ops.scale(X, np.ma.masked),
        lambda: edgequant.Tensor(np.ma.masked_equal(W.blocks(), 0), "Q8_0", W.shape),
    ],
)
def test_odd_indices_outputs_and_parameters_are_refused(call):
    with pytest.raises(TypeError):
        call()
