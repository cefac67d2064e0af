"""Every float instruction that the docs list, against NumPy."""

import re

import numpy as np
import pytest
from tests.support.phones import PROBE, compile_dsp, compile_probe_host, probing
from tests.support.projects import REPOSITORY

TYPES = {"sf": "f4", "qf32": "f4", "hf": "f2", "qf16": "f2", "w": "i4", "h": "i2"}
OPERATIONS = {
    "vadd": np.add,
    "vsub": np.subtract,
    "vmpy": np.multiply,
    "vmax": np.maximum,
    "vmin": np.minimum,
    "vcmp.gt": np.greater,
}
DOCS = (REPOSITORY / "docs/android.md").read_text()
FORMS = re.findall(r"`((?:Vdd?\.\w+|Qd) = [^`]+)`", DOCS.partition("### Modelled")[2])


def c_case(number, form):
    """Reads u from data[0:2] and v from data[2], and leaves the result in data[4:6]."""
    kinds = ["pair" if name in form else "vector" for name in ("Vdd", "Vuu")]
    text = re.sub("Vuu?", "%1", re.sub("Vdd?", "%0", form)).replace("Vv", "%2")
    if "Qd" in form:
        text = text.replace("Qd", "q1") + "; %0 = vand(q1, %3)"
    operands = f'"v"(*({kinds[1]} *)data), "v"(data[2]), "r"(-1)'
    result = f'"=v"(*({kinds[0]} *)(data + 4))'
    return f'case {number}: __asm__("{text}" : {result} : {operands} : "q1"); break;\n'


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("floats")
    (folder / "forms.h").write_text("".join(c_case(*item) for item in enumerate(FORMS)))
    compile_dsp(folder / "libprobe_v79.so", 79, PROBE / "dsp.c", f'-DFORMS="{folder}/forms.h"')
    with probing(compile_probe_host(folder), 79) as dsp:
        fd, address = dsp.mapped(4096)

        def run(form, u, v=b""):
            dsp.write(fd, 0, bytes(u).ljust(256) + bytes(v))
            dsp.call("form", address, FORMS.index(form))
            return dsp.read(fd, 512, 256 if "Vdd" in form else 128)

        yield run


def by_vector(data):
    return [data[start : start + 128] for start in range(0, len(data), 128)]


def encode(run, kind, values):
    """The Q formats are opaque, so the DSP itself makes and reads them."""
    data = values.tobytes()
    if kind.startswith("q"):
        plain = "sf" if kind == "qf32" else "hf"
        form = f"Vd.{kind} = vadd(Vu.{plain}, Vv.{plain})"
        return b"".join(run(form, part, bytes(128)) for part in by_vector(data))
    return data


def decode(run, kind, data):
    if kind.startswith("q"):
        form = "Vd.sf = Vu.qf32" if kind == "qf32" else "Vd.hf = Vu.qf16"
        data = b"".join(run(form, part) for part in by_vector(data))
    return np.frombuffer(data, TYPES[kind])


@pytest.mark.parametrize("form", FORMS)
def test_a_form_gives_numpy_s_result(run, form):
    random = np.random.default_rng(FORMS.index(form))
    operands = re.findall(r"V(uu?|v)\.(\w+)", form)
    values = []
    for name, kind in operands:
        lanes = 128 * len(name) // np.dtype(TYPES[kind]).itemsize
        scales = 10.0 ** random.integers(-6 if "f" in kind else 1, 2, lanes)
        values.append((random.uniform(-9, 9, lanes) * scales).astype(TYPES[kind]))
    data = run(form, *(encode(run, kind, x) for (_, kind), x in zip(operands, values, strict=True)))
    operation = OPERATIONS.get(form.partition(" = ")[2].partition("(")[0])
    exact = operation(*(x.astype("f8") for x in values)) if operation else np.concatenate(values)
    if "Qd" in form:
        assert data == b"".join(bytes([255 * int(b)]) * values[0].itemsize for b in exact)
        return
    if "Vdd" in form:
        exact = np.concatenate([exact[0::2], exact[1::2]])
    kind = re.match(r"Vdd?\.(\w+)", form)[1]
    if values[0].itemsize > np.dtype(TYPES[kind]).itemsize:
        exact = exact.reshape(2, -1).T.ravel()
    np.testing.assert_array_equal(decode(run, kind, data), exact.astype(TYPES[kind]))


def test_qf32_bits_are_not_ieee_and_infinity_does_not_survive(run):
    values = np.array([1.5, -np.inf, 0] + [2] * 29, "f4")
    bits = encode(run, "qf32", values)
    assert np.frombuffer(bits, "f4")[0] != 1.5
    np.testing.assert_array_equal(decode(run, "qf32", bits)[:3], [1.5, np.nan, 0])
    assert decode(run, "qf32", values.tobytes())[0] != 1.5
    assert not decode(run, "qf32", bytes(128)).any()
