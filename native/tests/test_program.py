"""`edgequant` and `python -m edgequant`."""

import re
import shutil
import struct

import building
import known_answers
import pytest

import edgequant


@pytest.fixture(params=["program", "module"])
def command(request):
    if request.param == "module":
        # -S hides site-packages, and NumPy with it.
        return lambda *words, **options: building.python("-Sm", "edgequant", *words, **options)
    program = building.build("release") / "bin/edgequant"
    return lambda *words, **options: building.run(program, *words, **options)


def test_info_shows_the_version_and_the_fastest_path(command):
    lines = command("info").stdout.splitlines()
    assert f"version: {(building.SOURCE / 'VERSION').read_text().strip()}" in lines
    assert f"path: {edgequant.usable_paths()[0]}" in lines


def test_the_environment_forces_a_path(command):
    assert "path: reference\n" in command("info", EDGEQUANT_PATH="Reference").stdout
    refusal = command("info", EDGEQUANT_PATH="sse9", code=2).stderr
    assert re.search("EDGEQUANT_PATH 'sse9' is not in this build; choose .* reference", refusal)


def test_a_bad_path_is_an_exception_in_python():
    script = "import edgequant as e; e.matmul([1], e.quantize([[1]], 'F32'))"
    result = building.python("-c", script, EDGEQUANT_PATH="sse9", code=1)
    assert "RuntimeError: EDGEQUANT_PATH 'sse9'" in result.stderr
    with pytest.raises(RuntimeError, match="the path 'sse9'"):
        edgequant.use_path("sse9")


def test_selftest_reports_each_path(command):
    expected = [f"{path}: ok" for path in edgequant.usable_paths()]
    assert command("selftest", "--full").stdout.splitlines() == expected


@pytest.mark.parametrize("format", edgequant.FORMATS)
def test_the_known_answers_are_the_gguf_packages(format):
    source = (building.SOURCE / "src/tools/known_answers.c").read_text()
    assert known_answers.table_line(format) in source


def test_selftest_fails_on_a_wrong_answer(tmp_path):
    for folder in ("bin", "lib"):
        shutil.copytree(building.build("release") / folder, tmp_path / folder, symlinks=True)
    library = (tmp_path / "lib/libedgequant.so").resolve()
    answer = struct.pack("I", int(re.search("0x(\\w+)", known_answers.table_line("Q3_K"))[1], 16))
    library.write_bytes(library.read_bytes().replace(answer, b"oops"))
    output = building.run(tmp_path / "bin/edgequant", "selftest", code=1).stdout
    assert "reference: FAILED: Q3_K: dequantizing misses the known answer" in output
    assert ": ok" not in output


def test_bench_prints_a_line_for_what_was_asked(command):
    output = command("bench", "--type", "q4_k", "--rows", 64, "--cols", 256, "--batch", 3).stdout
    assert [line.split()[:2] for line in output.splitlines()[5:]] == [["Q4_K", "3"]]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("", "usage:"),
        ("inof", "unknown command 'inof'"),
        ("info --full", "info has no option '--full'"),
        ("bench --rows", "--rows takes a number"),
        ("bench --threads -1", "--threads takes a number"),
        ("bench --cols 99999999999999999999999", "--cols takes a number"),
        ("bench --type Q9", "unknown format 'Q9'"),
        ("bench --type Q4_K --cols 32", "multiple of 256 columns"),
    ],
)
def test_bad_usage_exits_2(command, words, message):
    assert message in command(*words.split(), code=2).stderr


def test_the_api_says_that_it_needs_numpy():
    result = building.python("-Sc", "import edgequant; edgequant.matmul", code=1)
    assert "edgequant.matmul needs NumPy" in result.stderr
