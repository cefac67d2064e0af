"""Checks that test_hexagon.py runs, each in a process that has the stand-in DSP."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import operator_definitions as definitions
from numpy.testing import assert_allclose, assert_array_equal
from operator_samples import SAMPLERS, assert_close, results, sample

import edgequant
from edgequant import ops

random = np.random.default_rng(0)


def normal(*shape):
    return random.standard_normal(shape, np.float32)


def on(path, compute):
    """What `compute` returns, and where each of its operators ran."""
    edgequant.use_path(path)
    with ops.record() as operators:
        result = compute()
    operators.run()
    edgequant.use_path(None)
    return result, [step.ran_on for step in operators.steps()]


def matches_on_the_dsp(compute, note, tolerance=1e-5):
    found, ran_on = on("hexagon", compute)
    assert set(ran_on) == {"hexagon"}, note
    assert_close([found], [on("reference", compute)[0]], note, tolerance)


def is_for_the_dsp(name, arguments):
    arrays = [value for value in arguments.values() if isinstance(value, np.ndarray)]
    if name == "attention" and (mask := arguments["mask"]) is not None:
        sizes = zip(mask.shape[:2], arguments["q"].shape, strict=False)
        if any(size not in (1, whole) for size, whole in sizes):
            return False
    # With no epsilon, a row of one item is 0 / 0.
    if arguments.get("dims") == 0 or (name == "layer_norm" and arguments["x"].shape[-1] == 1):
        return False
    return all(a.size and min(a.strides) >= 0 and a.dtype != np.float64 for a in arrays)


def samples():
    for name in SAMPLERS:
        taken = 0
        for seed in range(64):
            note = f"{name}, seed {seed}"
            found, ran_on = on("hexagon", lambda: results(ops, name, sample(name, seed)))  # noqa: B023
            expected = results(definitions, name, sample(name, seed))
            assert_close(found, expected, note)
            ordinary = expected[0].size and np.isfinite(expected[0]).all()
            if ordinary and is_for_the_dsp(name, sample(name, seed)):
                assert set(ran_on) == {"hexagon"}, note
            taken += ran_on[-1:] == ["hexagon"]
        assert taken >= 5, name


def large_matmuls():
    for format in [name for name in edgequant.FORMATS if name.startswith("Q")]:
        w = edgequant.quantize(normal(150, 4096), format)
        for rows, add in (1, None), (5, normal(150)), (70, normal(70, 150)):
            x = normal(rows, 4096)
            matches_on_the_dsp(lambda: ops.matmul(x, w, add=add), f"{format} {rows}")  # noqa: B023


def large_operators():
    x, positions = normal(3, 70, 1500), np.arange(500, 650)
    q, (k, v) = normal(4, 150, 64), normal(2, 2, 700, 64).astype(np.float16)
    state = [*normal(3, 1, 40, 3, 32) / 6, -abs(normal(1, 40, 3)), abs(normal(1, 40, 3)) / 3]
    initial, sinks = normal(1, 3, 32, 32), normal(4)
    for note, compute in {
        "add": lambda: ops.add(x, x[0]),
        "one long row": lambda: ops.unary("silu", x.ravel()),
        "rms_norm": lambda: ops.rms_norm(x, x[0, 0]),
        "softmax": lambda: ops.softmax(x),
        "rope": lambda: ops.rope(q.swapaxes(0, 1), positions, neox=True),
        "prompt": lambda: ops.attention(q, k, v, positions=positions, sinks=sinks),
        "token": lambda: ops.attention(q[:, :1], k, v),
        "ssm_conv": lambda: ops.ssm_conv(x, x[0, :, :4]),
        "delta_net": lambda: ops.delta_net(*state, initial, slots=3)[1],
        "transpose": lambda: ops.copy(x.swapaxes(1, 2), dtype=np.float16),
        "every third": lambda: ops.copy(x[..., ::3]),
        "concat": lambda: ops.concat(x, x[..., :7], axis=-1),
    }.items():
        matches_on_the_dsp(compute, note)


def functions():
    """Each is given ever wilder numbers. It may leave them to the CPU, but never be wrong."""
    for function in ops.FUNCTIONS:
        taken = 0
        scales = [*2.0 ** np.arange(-149, 128, 3), 0, np.inf, np.nan]
        for scale in (sign * scale for scale in scales for sign in (1, -1)):
            with np.errstate(all="ignore"):
                x = np.float32(np.linspace(1, 8, 70) * scale)
                expected = definitions.unary(function, x).astype(np.float32)
            found, ran_on = on("hexagon", lambda: ops.unary(function, x))  # noqa: B023
            floor = 5e-7 if function.startswith("gelu") else 1e-35
            assert_allclose(found, expected, 1e-5, floor, err_msg=f"{function} {scale}")
            taken += ran_on == ["hexagon"]
        assert taken >= 40, function


def conversions():
    halves = np.arange(2**16).astype(np.uint16).view(np.float16)
    exact = np.sort(halves[np.isfinite(halves)]).astype(np.float32)
    ties = (exact[1:] + exact[:-1]) / 2
    edges = np.float32([65519.9, 65520, 1e9, -np.inf, np.nan, 1e-30, 1e-45])
    x = np.concatenate([exact, ties, np.nextafter(ties, 0), np.nextafter(ties, 1e9), edges])
    found, ran_on = on("hexagon", lambda: (ops.copy(halves), ops.copy(x, dtype=np.float16)))
    assert ran_on == ["hexagon"] * 2
    assert_array_equal(found[0], halves.astype(np.float32))
    with np.errstate(over="ignore"):
        assert_array_equal(found[1], x.astype(np.float16))


def hand_back():
    """An operator that meets infinity goes to the CPU, and none runs twice."""
    x, zeros = np.ones((2, 300, 700), np.float32)
    zeros[-1, -1] = 0

    def compute():
        ops.add(x, x, out=x)
        ops.div(x, zeros, out=x)
        ops.unary("sigmoid", x, out=x)
        ops.add(x, x, out=x)

    assert on("hexagon", compute)[1] == ["hexagon", "reference", "reference", "hexagon"]
    assert x[-1, -1] == 2
    assert_allclose(x.ravel()[:-1], 2 / (1 + np.exp(-2)), 1e-6)


def long_list():
    x, one = np.zeros(40, np.float32), np.ones(40, np.float32)
    ran_on = on("hexagon", lambda: [ops.add(x, one, out=x) for _ in range(1300)])[1]
    assert set(ran_on) == {"hexagon"}
    assert_array_equal(x, 1300)


def computed_factors():
    """The host reads rope's factors, so it must wait for the operator that writes them."""
    x, factors = normal(5, 2, 64), abs(normal(32)) + 1
    matches_on_the_dsp(lambda: ops.rope(x, range(5), factors=ops.add(factors, factors)), "rope")


def threads_and_fork():
    values, x = normal(64, 256), normal(3, 256)

    def multiply(_=None):
        return edgequant.matmul(x, edgequant.quantize(values, "Q4_K"))

    expected = multiply()
    with ThreadPoolExecutor(4) as pool:
        assert all(np.array_equal(found, expected) for found in pool.map(multiply, range(40)))
    if not (child := os.fork()):
        on_cpu = on("hexagon", lambda: ops.add(x, x))[1] == ["reference"]
        os._exit(0 if on_cpu and np.allclose(multiply(), expected, atol=1e-4) else 1)
    assert os.waitpid(child, 0)[1] == 0


def tensors_after_fork():
    w = edgequant.quantize(normal(64, 256), "Q8_0")
    expected = w.dequantize()
    waiting, go = os.pipe()
    if not (child := os.fork()):
        os.read(waiting, 1)
        os._exit(0 if np.array_equal(w.dequantize(), expected) else 1)
    del w
    others = [edgequant.quantize(np.ones((64, 256)), "Q8_0") for _ in range(4)]
    os.write(go, b".")
    assert (os.waitpid(child, 0)[1], len(others)) == (0, 4)


def crash():
    x = normal(50)
    runs = [on("hexagon", lambda: ops.add(x, x)) for _ in range(6)]
    assert (runs[0][1], runs[-1][1]) == (["hexagon"], ["reference"])
    assert all(np.array_equal(found, 2 * x) for found, _ in runs)


if __name__ == "__main__":
    assert edgequant.current_path() == "hexagon"
    globals()[sys.argv[1]]()
    print("passed")
