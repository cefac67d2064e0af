"""The Hexagon back end on this machine: the same planner, loop and kernels, in portable C."""

import os
import shutil
import sys
from functools import partial

import building
import pytest
from building import CC, CMAKE, GENERATOR, SOURCE, run

FOLDER = building.BUILDS / "hexagon"
HERE = SOURCE / "tests"


@pytest.fixture(scope="module")
def with_dsp():
    """Runs a command that finds the stand-in DSP."""
    only_reference = [f"-DEQ_HAVE_{path}=OFF" for path in ("AVX2", "AVX512_VNNI", "NEON")]
    only_reference += [f"-DEQ_HAVE_NEON_{path}=OFF" for path in ("DOTPROD", "I8MM")]
    options = ["-DEDGEQUANT_HEXAGON=ON", "-DEDGEQUANT_WERROR=ON", "-DCMAKE_C_FLAGS_RELEASE=-O1"]
    run(CMAKE, "-S", SOURCE, "-B", FOLDER, *GENERATOR, *options, *only_reference)
    run(CMAKE, "--build", FOLDER)
    shutil.copytree(SOURCE / "python", FOLDER / "python", dirs_exist_ok=True)
    run(CMAKE, "--install", FOLDER, "--component", "wheel", "--prefix", FOLDER / "python")

    sources = [file for file in (SOURCE / "src/hexagon/dsp").rglob("*.c") if file.name != "dma.c"]
    flags = ["-O2", "-Wall", "-Wextra", "-Werror", "-Wno-psabi", "-ffp-contract=off", "-fwrapv"]
    flags += ["-fno-strict-aliasing", "-shared", "-fPIC", f"-I{SOURCE}/src", f"-I{SOURCE}/include"]
    (FOLDER / "vendor").mkdir(exist_ok=True)
    run(CC, *flags, *sources, *HERE.glob("hexagon/*.c"), "-o", FOLDER / "vendor/libcdsprpc.so")
    modules = os.pathsep.join(map(str, [FOLDER / "python", HERE]))
    return partial(run, LD_LIBRARY_PATH=str(FOLDER / "vendor"), PYTHONPATH=modules)


@pytest.mark.parametrize(
    ("check", "variables"),
    [
        ("samples", {}),
        ("large_matmuls", {}),
        ("large_matmuls", {"VTCM_KIB": "256"}),
        ("large_operators", {}),
        ("large_operators", {"VTCM_KIB": "256"}),
        ("functions", {}),
        ("conversions", {}),
        ("hand_back", {}),
        ("long_list", {}),
        ("computed_factors", {}),
        ("threads_and_fork", {}),
        ("tensors_after_fork", {}),
        ("crash", {"CRASH_AFTER": "5"}),
    ],
)
def test_on_the_stand_in(with_dsp, check, variables):
    script = HERE / "hexagon/checks.py"
    assert with_dsp(sys.executable, script, check, **variables).stdout == "passed\n"


def test_the_full_selftest_passes(with_dsp):
    assert "hexagon: ok" in with_dsp(FOLDER / "bin/edgequant", "selftest", "--full").stdout


def test_selftest_fails_if_an_operator_falls_back_to_the_cpu(with_dsp):
    output = with_dsp(FOLDER / "bin/edgequant", "selftest", code=1, CRASH_AFTER="5").stdout
    assert "hexagon: FAILED: softmax: it ran on reference" in output


@pytest.mark.parametrize(
    ("variables", "reason"),
    [
        ({"FAULTY_DMA": "1"}, "the known-answer check failed: matmul"),
        ({"LD_LIBRARY_PATH": ""}, "libcdsprpc.so cannot be loaded"),
    ],
)
def test_info_says_why_the_cpu_runs(with_dsp, variables, reason):
    output = with_dsp(FOLDER / "bin/edgequant", "info", **variables).stdout
    assert "path: reference\n" in output
    assert f"dsp: not used: {reason}" in output


@pytest.mark.parametrize(
    ("words", "variables", "message"),
    [
        (["--hex-dma64", "maybe"], {}, "--hex-dma64 takes on or off, not 'maybe'"),
        ([], {"EDGEQUANT_HEX_DMA64": "2"}, "EDGEQUANT_HEX_DMA64 takes on or off"),
        ([], {"EDGEQUANT_HEX_WINDOW": "3G"}, "takes a number of MiB from 8 to 4095, not '3G'"),
        ([], {"EDGEQUANT_PATH": "hexagon", "FAULTY_DMA": "1"}, "'hexagon' has no working DSP"),
    ],
)
def test_bad_settings_are_refused(with_dsp, words, variables, message):
    assert message in with_dsp(FOLDER / "bin/edgequant", "info", *words, code=2, **variables).stderr
