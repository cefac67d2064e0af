"""What the operators compute."""

import signal

import building
import numpy as np
import operator_definitions as definitions
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from operator_samples import SAMPLERS, assert_close, results, sample

import edgequant
from edgequant import ops

SEEDS = range(48)
FLOAT = np.finfo(np.float32)


def run(name, seed, path=None, **options):
    edgequant.use_path(path)
    try:
        return results(ops, name, sample(name, seed), **options)
    finally:
        edgequant.use_path(None)


@pytest.mark.parametrize("name", SAMPLERS)
def test_the_reference_matches_float64_and_each_path_the_reference(name):
    for seed in SEEDS:
        reference = run(name, seed, "reference")
        exact = results(definitions, name, sample(name, seed))
        assert_close(reference, exact, f"seed {seed}", 2e-6)
        for path in edgequant.usable_paths()[:-1]:
            assert_close(run(name, seed, path), reference, f"seed {seed} on {path}")


@pytest.mark.parametrize("name", SAMPLERS)
def test_results_do_not_depend_on_the_thread_count(name, path):
    for seed in 7, 15, 23:
        alone = run(name, seed, path, threads=1)
        for threads in 2, 5:
            for one, many in zip(alone, run(name, seed, path, threads=threads), strict=True):
                assert one.tobytes() == many.tobytes()


@pytest.mark.parametrize("name", SAMPLERS)
def test_a_recorded_call_gives_the_bytes_of_a_direct_one(name):
    for seed in range(7):
        with ops.record() as operators:
            recorded = results(ops, name, sample(name, seed))
        operators.run()
        for later, direct in zip(recorded, run(name, seed), strict=True):
            assert later.tobytes() == direct.tobytes()


@pytest.mark.parametrize(
    "name", ["add", "div", "unary", "rms_norm", "layer_norm", "softmax", "rope", "add_id"]
)
def test_the_result_may_replace_the_input(name, path):
    for seed in range(8):
        arguments = sample(name, seed)
        first = "a" if "a" in arguments else "x"
        x = arguments[first] = arguments[first].copy()
        (expected,) = results(ops, name, arguments)
        assert results(ops, name, arguments, out=x)[0] is x
        assert_array_equal(x, expected)


def test_no_operator_touches_memory_outside_its_arrays():
    script = building.SOURCE / "tests" / "guarded_operators.py"
    assert building.python(script).stdout == "passed\n"
    building.python(script, "overrun", code=-signal.SIGSEGV)


@pytest.mark.parametrize("function", ops.FUNCTIONS)
def test_functions_hold_over_all_of_float32(function, path):
    every_exponent = np.arange(0, 2**32, 2**17 + 1).astype(np.uint32).view(np.float32)
    edges = [0.0, -0.0, np.inf, -np.inf, FLOAT.max, FLOAT.min, 88.72, 88.73, 1e-45]
    x = np.concatenate([every_exponent, np.linspace(-110, 110, 9001), edges], dtype=np.float32)
    with np.errstate(all="ignore"):
        expected = definitions.unary(function, x).astype(np.float32)
    # The others come from a sigmoid's tail, where float32 cannot hold the exponent's last digits.
    floor = 1e-7 if function.startswith(("gelu", "si", "soft")) else 2e-45
    assert_allclose(ops.unary(function, x), expected, rtol=1e-6, atol=floor)


def test_conversions_round_like_numpy(path):
    halves = np.arange(2**16).astype(np.uint16).view(np.float16)
    assert_array_equal(ops.copy(halves), halves.astype(np.float32))
    exact = np.sort(halves[np.isfinite(halves)]).astype(np.float32)
    ties = (exact[1:] + exact[:-1]) / 2
    edges = np.float32([65519.9, 65520, 1e9, -np.inf, np.nan, 1e-30])
    x = np.concatenate([exact, ties, np.nextafter(ties, 0), np.nextafter(ties, 1e9), edges])
    with np.errstate(over="ignore"):
        assert_array_equal(ops.copy(x, dtype=np.float16), x.astype(np.float16))


@pytest.mark.parametrize("name", ["rms_norm", "l2_norm", "layer_norm"])
@pytest.mark.parametrize("eps", [0, 1e-6])
def test_norms_take_zeros_huge_values_and_nan(name, eps, path):
    x = np.float32(np.outer([0, 3e38, 1e25, 1e-25, 1, 1], np.linspace(-1, 0.5, 37)))
    x[4, 36] = np.nan
    found = results(ops, name, {"x": x, "eps": eps})[0]
    assert_allclose(found, results(definitions, name, {"x": x, "eps": eps})[0], 1e-5, 1e-6)
    assert not found[0].any()
    assert np.isnan(found).all(1).tolist() == [False] * 4 + [True, False]


def test_softmax_takes_masked_rows_huge_values_and_nan(path):
    x = np.zeros((5, 20), np.float32)
    x[0], x[1, 3], x[2, 19], x[3, 0], x[4] = -np.inf, FLOAT.max, np.nan, np.inf, FLOAT.min
    y = ops.softmax(x)
    assert_array_equal(y[:2], [np.zeros(20), np.eye(20)[3]])
    assert np.isnan(y[2:4]).all()
    assert_allclose(y[4], 0.05, rtol=1e-6)


@pytest.mark.parametrize("tokens", [1, 40])
@pytest.mark.parametrize("hide", ["mask", "positions"])
def test_attention_ignores_whatever_hidden_keys_hold(tokens, hide, path):
    q, k, v = np.random.default_rng(0).normal(size=(3, 2, 50, 24)).astype(np.float32)
    q, last = q[:, :tokens], np.full(tokens, 20)
    last[-1] = 44
    hidden = {"mask": np.where(np.arange(50) > last[:, None], -np.inf, 0), "positions": last}
    expected = ops.attention(q, k, v, **{hide: hidden[hide]})
    k[:, 45:], v[:, 45:], v[0, 30, 0] = np.nan, np.inf, np.nan
    expected[-1, 0, 0] = np.nan  # the one value that is seen
    assert_allclose(ops.attention(q, k, v, **{hide: hidden[hide]}), expected, atol=1e-6)


def test_inputs_may_be_lists_numbers_integers_or_of_any_byte_order():
    column, row = np.arange(3).reshape(3, 1), np.arange(4, dtype=">f8")
    assert_array_equal(ops.sub(column, row), column - row)
    assert_array_equal(ops.div(1, [2, 4]), [0.5, 0.25])
    assert ops.mul(2, 3.0) == 6
    unaligned = np.frombuffer(bytes(1) + row.astype(np.float32).tobytes(), np.float32, offset=1)
    assert_array_equal(ops.unary("NEG", unaligned), -row)
    assert_array_equal(ops.get_rows(np.eye(3), np.uint8([2, 0])), np.eye(3)[[2, 0]])
    assert ops.get_rows(np.eye(3), []).shape == (0, 3)


@pytest.mark.parametrize("format", edgequant.FORMATS)
def test_weights_give_the_rows_and_products_that_they_give_alone(format, path):
    random = np.random.default_rng(1)
    w = edgequant.quantize(random.normal(size=(37, 256)), format)
    ids = random.integers(37, size=(2, 5))
    assert_array_equal(ops.get_rows(w, ids), w.dequantize()[ids])
    x = random.normal(size=(2, 3, 256)).astype(np.float32)
    for view in x, x[:, ::-1], x[0, ::-1], x[:, 0], x[0, 0], x[:0]:
        for add in None, np.arange(37), 2.0:
            assert_array_equal(ops.matmul(view, w, add=add), edgequant.matmul(view, w, add=add))
