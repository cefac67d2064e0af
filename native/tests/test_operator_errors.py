"""Bad input gets an exception that names the cause."""

import re

import numpy as np
import pytest

import edgequant
from edgequant import ops


def z(*shape, dtype=np.float32):
    return np.zeros(shape, dtype)


W = edgequant.quantize(z(4, 32), "Q4_0")
ROW, HEADS, TOKENS = z(8), z(2, 3, 8), z(3, 2, 4)
SELF_OVERLAPPING = np.lib.stride_tricks.as_strided(z(9), (2, 8), (4, 4))


def delta_net(**changes):
    usual = {"q": TOKENS, "k": TOKENS, "v": TOKENS, "g": z(3, 2), "beta": z(3, 2)}
    return ops.delta_net(**usual | {"state": z(2, 4, 4)} | changes)


VALUE_ERRORS = {
    "b has the shape (3), which does not divide (2, 8)": lambda: ops.add(z(2, 8), z(3)),
    "b has the shape (0), which does not divide (8)": lambda: ops.mul(ROW, z(0)),
    "up to 4 dimensions": lambda: ops.add(z(1, 1, 1, 1, 2), 1),
    "out has the shape (7,), not (8,)": lambda: ops.add(ROW, ROW, out=z(7)),
    "out is read-only": lambda: ops.add(ROW, ROW, out=np.broadcast_to(ROW, 8)),
    "out overlaps a without being the same": lambda: ops.add(ROW[1:], 1, out=ROW[:-1]),
    "out overlaps weight": lambda: ops.rms_norm(z(8), ROW, out=ROW),
    "make it overlap itself": lambda: ops.copy(z(2, 8), out=SELF_OVERLAPPING),
    "a stride of 8 bytes, not 4": lambda: ops.unary("neg", z(4), out=ROW[::2]),
    "not aligned": lambda: ops.scale(z(2), 1, out=z(9, dtype=np.uint8)[1:].view(np.float32)),
    "threads must be at least 1": lambda: ops.add(1, 1, threads=0),
    "no function 'swish'; choose from neg": lambda: ops.unary("swish", ROW),
    "rows of even length, not 7": lambda: ops.glu("silu", z(7)),
    "gate has the shape (7), not (8)": lambda: ops.glu("silu", ROW, z(7)),
    "limit is -1": lambda: ops.glu("swiglu_oai", ROW, limit=-1),
    "eps is nan": lambda: ops.l2_norm(ROW, eps=np.nan),
    "eps must be a float32 number, not 'x'": lambda: ops.l2_norm(ROW, eps="x"),
    "weight has the shape (7), not (8)": lambda: ops.rms_norm(ROW, z(7)),
    "mask has the shape (3, 4)": lambda: ops.softmax(HEADS, mask=z(3, 4)),
    "mask has the shape (2, 8)": lambda: ops.softmax(z(4, 8), mask=z(2, 8)),
    "sinks has the shape (3), not (2)": lambda: ops.softmax(HEADS, sinks=z(3)),
    "positions has the shape (3), not (2)": lambda: ops.rope(HEADS, [0, 1, 2]),
    "dims is 10; it must be even and at most 8": lambda: ops.rope(HEADS, [0, 1], dims=10),
    "dims must be an integer from 0": lambda: ops.rope(HEADS, [0, 1], dims=-2),
    "factors has the shape (8), not (4)": lambda: ops.rope(HEADS, [0, 1], factors=ROW),
    "original_context is 0": lambda: ops.rope(HEADS, [0, 1], ext_factor=1),
    "x has the shape (8,); it must be": lambda: ops.rope(ROW, [0]),
    "k has the shape (3, 5, 8), which does not": lambda: ops.attention(HEADS, *z(2, 3, 5, 8)),
    "k has the shape (2, 3, 4)": lambda: ops.attention(HEADS, z(2, 3, 4), HEADS),
    "v has the shape (2, 4, 8), not (2, 3, 8)": lambda: ops.attention(HEADS, HEADS, z(2, 4, 8)),
    "w has 10 taps; x allows 1 to 9": lambda: ops.ssm_conv(HEADS, z(3, 10)),
    "w has the shape (2, 4), not (3, 4)": lambda: ops.ssm_conv(HEADS, z(2, 4)),
    "state has the shape (2, 4, 5)": lambda: delta_net(state=z(2, 4, 5)),
    "g has the shape (3, 2, 3)": lambda: delta_net(g=z(3, 2, 3)),
    "slots must be from 1 to the 3 tokens": lambda: delta_net(slots=4),
    "ids has the shape (3), not (2, 3)": lambda: ops.add_id(HEADS, z(4, 8), [0, 0, 0]),
    "no axis 3": lambda: ops.concat(HEADS, HEADS, 3),
    "b has the shape (3, 2, 4), not (3, 3, 8)": lambda: ops.concat(HEADS, TOKENS),
    "x has 8 items, but out has 9": lambda: ops.copy(ROW, out=z(9)),
    "matmul: x has the shape (8), not (32)": lambda: ops.matmul(ROW, W),
    "add has the shape (3,)": lambda: ops.matmul(z(32), W, add=z(3)),
}
TYPE_ERRORS = {
    "a must hold real numbers, not complex": lambda: ops.add(ROW * 1j, 1),
    "b must hold real numbers": lambda: ops.add(1, None),
    "out is float16; it can be: float32": lambda: ops.add(ROW, 1, out=z(8, dtype=np.float16)),
    "out must be a NumPy array, not list": lambda: ops.add(ROW, 1, out=[]),
    "an array of int8": lambda: ops.copy(ROW, dtype=np.int8),
    "not booleans": lambda: ops.softmax(ROW, mask=ROW > 0),
    "ids must hold integers, not float64": lambda: ops.get_rows(W, [1.0]),
    "w must be an edgequant.Tensor": lambda: ops.matmul(ROW, z(8, 8)),
}
INDEX_ERRORS = {
    "get_rows: ids holds 4, but there are 4 rows": lambda: ops.get_rows(W, [0, 4]),
    "ids holds -1,": lambda: ops.get_rows(z(2, 2), [-1]),
    "ids holds 4294967296,": lambda: ops.set_rows(z(2, 8), [2**32], z(1, 8)),
    "ids holds -2,": lambda: ops.add_id(z(1, 8), z(2, 8), [-2]),
    "ids holds 18446744073709551615,": lambda: ops.add_id(z(1, 8), z(2, 8), [2**64 - 1]),
    "positions holds 3,": lambda: ops.attention(HEADS, HEADS, HEADS, positions=[1, 2, 3]),
}
ERRORS = {ValueError: VALUE_ERRORS, TypeError: TYPE_ERRORS, IndexError: INDEX_ERRORS}


@pytest.mark.parametrize(
    ("kind", "message"), [(kind, message) for kind, calls in ERRORS.items() for message in calls]
)
def test_the_error_names_the_cause(kind, message):
    with pytest.raises(kind, match=re.escape(message)):
        ERRORS[kind][message]()
