"""NumPy runs at once and a list runs later. Mixing them must raise, never give a wrong number."""

import array
import contextvars
import copy
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import edgequant
from edgequant import ops

X = np.random.default_rng(0).uniform(1, 2, (4, 32)).astype(np.float32)


def store(target, index, value):
    target[index] = value
    return target


# Each gives an array that can feed an operator.
READS = {
    "arithmetic": lambda h: h * 2,
    "reflected": lambda h: X + h,
    "ufunc": np.exp,
    "ufunc on a view": lambda h: np.negative(h.T[1:]),
    "reduction": lambda h: h.sum(0),
    "maximum": lambda h: np.maximum(h, 0),
    "product": lambda h: h @ X.T,
    "copy": lambda h: h.copy(),
    "narrowed": lambda h: h.astype(np.float16),
    "widened": lambda h: h.astype(np.float64),
    "np.array": np.array,
    "list": lambda h: ops.copy([h, h]),
    "tolist": lambda h: h.tolist(),
    "concatenate": lambda h: np.concatenate([X, h]),
    "fancy index": lambda h: h[[0, 3]],
    "item": lambda h: h[0, 0],
    "parameter": lambda h: ops.scale(X, float(h[0, 0])),
    "reshape that copies": lambda h: h.T.reshape(-1),
    "np.reshape that copies": lambda h: np.reshape(h.T, -1),
    "assigned elsewhere": lambda h: store(np.zeros_like(X), ..., h),
    "bytes": lambda h: np.frombuffer(h.tobytes(), np.float32),
    "copy.copy": copy.copy,
    "deepcopy": copy.deepcopy,
    "pickle": lambda h: pickle.loads(pickle.dumps(h)),
    "quantize": lambda h: ops.matmul(X, edgequant.quantize(h, "F32")),
}
WRITES = {
    "item": lambda h: store(h, (0, 0), 5),
    "through a view": lambda h: store(h.T, 0, -np.inf),
    "in place": lambda h: h.__iadd__(1),
    "as out": lambda h: np.add(X, X, out=h),
    "copyto": lambda h: np.copyto(h, X),
    "fill": lambda h: h.fill(0),
    "flat": lambda h: store(h.flat, 3, 0),
    "buffer": lambda h: store(h.data, (0, 0), 1.0),
}
# These leave no trace in a plain array, but a result sees them.
OTHER_USES = {
    "np.asarray": np.asarray,
    "comparison": lambda h: h > 0,
    "argmax": lambda h: h.argmax(),
    "truth": lambda h: bool(h[:1, :1]),
    "iteration": lambda h: list(h[0]),
    "contains": lambda h: 1 in h,
    "as an index": lambda h: X[h],
    "other type": lambda h: h.view(np.int32),
    "base": lambda h: h.base,
    "ctypes": lambda h: h.ctypes,
    "interface": lambda h: h.__array_interface__,
    "dlpack": np.from_dlpack,
    "as_strided": np.lib.stride_tricks.as_strided,
}
VIEWS = {
    "slice": lambda h: h[1:, None, ::-2],
    "T": lambda h: h.T,
    "reshape": lambda h: h.reshape(len(h), -1, 8).swapaxes(0, 1),
    "ravel": lambda h: h.ravel(),
    "rows": lambda h: list(h)[2],
    "empty": lambda h: h[:0],
    "split": lambda h: np.split(h, 2, axis=-1)[1],
    "moveaxis": lambda h: np.moveaxis(np.expand_dims(h, 0), 0, 2),
    "broadcast": lambda h: np.broadcast_to(h, (2, *np.shape(h))),
    "zeros_like": np.zeros_like,
}


def each(**tables):
    uses = [pytest.param(f, id=f"{kind}: {n}") for kind, t in tables.items() for n, f in t.items()]
    return pytest.mark.parametrize("use", uses)


@each(read=READS, write=WRITES, other=OTHER_USES)
@pytest.mark.parametrize("own_out", [False, True])
def test_an_unfilled_result_refuses(use, own_out):
    with ops.record():
        h = ops.scale(X, 2, out=np.zeros_like(X) if own_out else None)
        with pytest.raises(RuntimeError, match="not filled"):
            use(h)
    with pytest.raises(RuntimeError, match="not filled"):
        use(h)


def test_an_unfilled_result_gives_no_buffer_and_no_direct_call():
    with ops.record():
        h = ops.scale(X, 2)
    with pytest.raises(RuntimeError if sys.version_info >= (3, 12) else TypeError):
        memoryview(h)
    with pytest.raises(RuntimeError, match="not filled"):
        ops.add(h, 1)
    with pytest.raises(RuntimeError, match="not filled"):
        ops.add(X, 1, out=h)
    with pytest.raises(RuntimeError, match="not filled"):
        edgequant.matmul(h, edgequant.quantize(X, "F32"))
    assert str(h) == "<unfilled edgequant result, float32 (4, 32)>"


def test_a_run_that_fails_fills_nothing():
    with ops.record() as operators:
        h = ops.get_rows(X, [4])
    with pytest.raises(IndexError):
        operators.run()
    with pytest.raises(RuntimeError, match="not filled"):
        h.sum()


@each(view=VIEWS)
def test_a_view_of_a_result_feeds_later_operators(use):
    with ops.record() as operators:
        y = ops.copy(view := use(ops.scale(X, 2)))
    operators.run()
    assert_array_equal(y, use(X * 2))
    assert_array_equal(view, use(X * 2))


@each(read=READS, view=VIEWS)
def test_a_filled_result_reads_as_its_array(use):
    with ops.record() as operators:
        h = ops.scale(X, 2)
    operators.run()
    assert_array_equal(use(h), use(X * 2))


@each(write=WRITES)
def test_a_filled_result_is_written_as_its_array(use):
    with ops.record() as operators:
        h = ops.scale(X, 2)
    operators.run()
    use(h), use(expected := X * 2)
    assert_array_equal(h, expected)


@each(read=READS)
@pytest.mark.parametrize("writer", ["out", "set_rows"])
def test_reading_the_callers_own_output_too_early_raises(use, writer):
    def model():
        if writer == "out":
            ops.scale(X, 2, out=own[:])
        else:
            ops.set_rows(own, [0], X[:1] * 2)
        ops.scale(use(own), 1)

    own = X.copy()
    with pytest.raises(RuntimeError, match="has yet to write"), ops.record():
        model()
    assert_array_equal(own, X)


@pytest.mark.parametrize("use", [np.max, np.tanh])
def test_a_function_that_gives_nans_of_its_own_is_noticed(use):
    with ops.record():
        ops.scale(X, 2, out=(own := X.copy()))
        with pytest.raises(RuntimeError, match="has yet to write"):
            ops.sub(own, use(own))


@each(write=WRITES)
@pytest.mark.parametrize("role", ["input", "output"])
def test_changing_an_array_after_an_operator_used_it_raises(use, role):
    def model():
        ops.scale(own[:], 2) if role == "input" else ops.scale(X, 2, out=own[:])
        use(own)

    own = X * 3
    with pytest.raises(RuntimeError, match=r"inside `with record|yet to write"), ops.record():
        model()


def test_an_array_that_is_changed_and_changed_back_is_noticed():
    def model():
        for order in [0, 1], [1, 0], [0, 1]:
            ids[:] = order
            ops.get_rows(X, ids)

    ids = np.zeros(2, np.int32)
    with pytest.raises(RuntimeError, match=r"\(int32 \(2,\)\) was changed"), ops.record():
        model()


def test_recording_leaves_the_callers_arrays_alone_and_free_until_they_are_used():
    cache = np.ones((2, 4, 32), np.float16)
    with ops.record() as operators:
        ops.set_rows(cache[0], [1], X[:1])
        cache[1] = 3
        y = ops.add(cache[0], cache[1] * 2)
    assert_array_equal(cache[0], 1)
    operators.run()
    assert_array_equal(y, np.float32(cache[0]) + 6)
    assert_array_equal(cache[0, 1], np.float16(X[0]))


def test_numpys_own_invalid_operations_still_warn():
    with ops.record(), pytest.warns(RuntimeWarning, match="invalid value"):
        np.sqrt(-X)


class Converted:
    def __array__(self, dtype=None, copy=None):
        return X.copy()


@pytest.mark.parametrize(
    "call",
    [
        lambda: ops.scale(array.array("h", [1, 2]), 2),
        lambda: ops.get_rows(X, bytearray(2)),
        lambda: ops.scale(X.astype(X.dtype.newbyteorder()), 2),
        lambda: ops.scale(Converted(), 2),
        lambda: ops.scale(X, np.array(2.0)),
    ],
)
def test_what_may_change_but_would_be_read_only_once_is_refused(call):
    with ops.record(), pytest.raises(TypeError, match="to be recorded"):
        call()


def test_a_buffer_is_read_on_each_run():
    values = array.array("d", [1, 2])
    with ops.record() as operators:
        y = ops.scale(values, 2)
    values[0] = 5
    operators.run()
    assert_array_equal(y, [10, 4])


def test_a_list_does_not_run_before_the_one_that_feeds_it():
    with ops.record() as first:
        h = ops.scale(X, 2)
    with ops.record() as second:
        y = ops.scale(h[1], 2)
    with pytest.raises(RuntimeError, match="another list, which has not run yet"):
        second.run()
    first.run()
    second.run()
    assert_array_equal(y, X[1] * 4)


def test_threads_that_share_a_list_each_read_its_right_result():
    def model():
        y = np.tile(X, (64, 8))
        for _ in range(20):
            y = ops.softmax(ops.scale(y, 100))
        return ops.add(y, 1, out=y)

    def wrong_runs(_):
        return sum(operators.run(threads=1) or not np.array_equal(y, expected) for _ in range(50))

    expected = model()
    with ops.record() as operators:
        y = model()
    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(wrong_runs, range(3))) == [0, 0, 0]


def test_a_list_that_moves_to_another_thread_keeps_its_results_and_state():
    state = np.zeros_like(X)
    with ops.record() as operators:
        y = ops.scale(ops.add(state, 1, out=state), 2)
    operators.run()
    view = y[1]
    with ThreadPoolExecutor(1) as thread:
        thread.submit(operators.run).result()
    assert_array_equal(view, 4)
    operators.run()
    assert_array_equal(view, 6)


def test_a_thread_that_inherits_the_context_does_not_record():
    def work():
        with ops.record() as own:
            y = ops.scale(X, 3)
        own.run()
        return ops.add(y, edgequant.matmul(X, edgequant.quantize(np.eye(32), "F32")))

    with ThreadPoolExecutor(1) as thread:
        with ops.record() as operators:
            context = contextvars.copy_context()
            assert_array_equal(thread.submit(context.run, work).result(), X * 3 + X)
        assert_array_equal(thread.submit(context.run, work).result(), X * 3 + X)
    assert operators.steps() == []
