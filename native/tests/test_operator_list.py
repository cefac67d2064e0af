"""Recording, fusion and the reuse of memory."""

import contextvars
import copy
import gc
import pickle
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import building
import numpy as np
import pytest
from numpy.testing import assert_array_equal

import edgequant
from edgequant import ops

W = edgequant.quantize(np.random.default_rng(0).normal(size=(64, 64)) / 8, "Q8_0")


def floats(*shape):
    return np.random.default_rng(shape).uniform(-1, 0, shape).astype(np.float32)


def names(operators):
    return [step.operator for step in operators.steps()]


def test_a_list_reads_its_arrays_anew_on_each_run(path):
    x, ids = np.zeros((4, 64))[:, ::-1], np.zeros(2, np.int32)
    with ops.record() as operators:
        y = ops.matmul(ops.get_rows(x, ids), W)
    assert operators.steps()[-1] == ("matmul", "Q8_0", None)
    for run in range(3):
        x[:], ids[:] = floats(4, 64) * run, [run, 3]
        operators.run()
        assert_array_equal(y, edgequant.matmul(x[ids], W))
    assert {step.ran_on for step in operators.steps()} == {path}


@pytest.mark.parametrize(
    ("finish", "fused"),
    [
        (lambda x, product: ops.add(product(), floats(64)), True),
        (lambda x, product: ops.add(floats(2, 3, 64), product()), True),
        (lambda x, product: ops.add(y := product(), floats(64), out=y), True),
        (lambda x, product: ops.add(product(), floats(3, 1)), False),
        (lambda x, product: ops.add(product(), x, out=x), False),  # would overwrite its input
        (lambda x, product: ops.add(y := product(), y), False),
        (lambda x, product: ops.mul(ops.add(y := product(), x), y), False),  # read later
        (lambda x, product: ops.add(product()[0], floats(64)), False),
    ],
)
def test_matmul_absorbs_an_add_where_nobody_can_tell(finish, fused, path):
    x, direct = floats(2, 3, 64), floats(2, 3, 64)
    with ops.record() as operators:
        y = finish(x, lambda: ops.matmul(x, W))
    operators.run()
    assert_array_equal(y, finish(direct, lambda: ops.matmul(direct, W)))
    assert ("add" not in names(operators)) == fused


def test_a_product_that_is_still_held_gets_written():
    x = floats(3, 64)
    with ops.record() as operators:
        row = (product := ops.matmul(x, W))[1]
        ops.add(product, x)
        del product
    operators.run()
    assert_array_equal(row, edgequant.matmul(x, W)[1])


@pytest.mark.parametrize("slots", [None, 2])
def test_delta_net_writes_its_state_straight_into_the_cache(slots, path):
    q, k, v = floats(3, 2, 4, 3, 20) / 4
    g, beta = floats(2, 2, 4, 3)
    cache = floats(slots or 1, 2, 3, 20, 20)
    state = cache[0].copy()
    with ops.record() as operators:
        y, states = ops.delta_net(q, k, v, g, beta, cache[0], slots=slots)
        ops.copy(states, out=cache)
        del states
    assert names(operators) == ["delta_net"]
    for _ in range(2):
        operators.run()
        expected, states = ops.delta_net(q, k, v, g, beta, state, slots=slots or 1)
        assert_array_equal(y, expected)
        assert_array_equal(cache, states)
        state = states[0]


def test_dropped_results_lend_their_memory_and_held_ones_keep_it():
    def layers(x):
        held = []
        for layer in range(100):
            x = ops.add(x, ops.matmul(ops.rms_norm(x), W))
            held += [x[1].T] if layer % 40 == 19 else []
        return held

    x = floats(1000, 64)
    tracemalloc.start()
    with ops.record() as operators:
        held = layers(x)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    gc.collect()
    operators.run()
    assert_array_equal(held, layers(x))
    assert peak < 15 * x.nbytes
    assert names(operators) == ["rms_norm", "matmul"] * 100


def test_lists_and_results_outlive_what_made_them():
    with ops.record() as first:
        product = ops.matmul(floats(500, 64), edgequant.quantize(np.eye(64), "F32"))
    with ops.record() as second:
        y = ops.scale(product, 2)
    gc.collect()
    first.run()
    del first, product
    gc.collect()
    second.run()
    del second
    assert_array_equal(y, 2 * floats(500, 64))


def test_a_bad_index_is_found_before_anything_is_written():
    table, ids = floats(4, 64), np.int64([0, 4])
    with ops.record() as operators:
        ops.add(ops.matmul(floats(4, 64), W), table, out=table)
        ops.get_rows(table, ids)
    with pytest.raises(IndexError, match=r"operator 2 \(get_rows\): ids holds 4, but there are 4"):
        operators.run()
    assert_array_equal(table, floats(4, 64))


def test_recording_refuses_what_it_cannot_honour():
    with ops.record() as empty:
        with pytest.raises(TypeError, match="a is int64; to be recorded"):
            ops.add(np.arange(3), 1)
        with pytest.raises(TypeError, match="ids is uint8; to be recorded"):
            ops.get_rows(W, np.uint8([1]))
        with pytest.raises(ValueError, match="add: b has the shape"):
            ops.add(floats(3), floats(2))
        with pytest.raises(RuntimeError, match="already being recorded"), ops.record():
            pass
        with pytest.raises(RuntimeError, match="cannot run inside"):
            empty.run()
    empty.run()
    assert empty.steps() == []
    with pytest.raises(IndexError), ops.record() as broken:
        ops.add(floats(3), 1)[3]
    with pytest.raises(RuntimeError, match="has not ended well"):
        broken.run()
    assert ops.add(1, 2) == 3


def test_threads_record_and_run_apart():
    def work(factor):
        with ops.record() as operators:
            y = ops.softmax(ops.scale(floats(64, 2000), factor))
        for _ in range(10):
            operators.run(threads=2)
        return np.array_equal(y, ops.softmax(floats(64, 2000) * factor))

    with ThreadPoolExecutor(4) as threads:
        assert all(threads.map(work, range(8)))


def test_the_manuals_example_runs():
    manual = (building.SOURCE.parent / "docs/edgequant/operators.md").read_text()
    exec(manual.split("```python\n")[1].split("```")[0], {})


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, pickle.dumps])
def test_a_list_cannot_be_duplicated(duplicate):
    with ops.record() as operators:
        ops.scale(floats(4), 2)
    with pytest.raises(TypeError, match="cannot be copied or pickled"):
        duplicate(operators)


def test_a_task_that_outlives_the_block_is_refused():
    with ops.record():
        task = contextvars.copy_context()
    with pytest.raises(RuntimeError, match="block that has ended"):
        task.run(ops.scale, floats(4), 2)
