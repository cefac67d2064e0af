import pytest
from tests.support.first_matrix import BUILT, PACKAGE, TABLE, TESTED, left_out, planned, write

from crossdock.init.writing import write_files
from crossdock.systems import PLATFORMS

LINUX = {name for name in PLATFORMS if name.startswith(("linux-", "musl-"))}
WORKFLOW = """
on: push
env: {CIBW_TEST_COMMAND: check}
jobs:
  wheels:
    runs-on: ${{ matrix.os }}
    strategy:
      matrix:
        os: [ubuntu-24.04, windows-2025]
        python: [cp311, cp313]
        exclude: [{os: ubuntu-24.04, python: cp311}]
        include: [{os: ubuntu-24.04, python: cp311, arch: s390x}]
    steps:
      - if: runner.os == 'Windows'
        run: echo "CIBW_TEST_COMMAND=other" >> "$GITHUB_ENV"
      - run: make cython
      - uses: pypa/cibuildwheel@v3
        env:
          CIBW_BUILD: ${{ matrix.python }}-*
          CIBW_ARCHS: ${{ matrix.arch || 'auto' }}
          CIBW_ENABLE: cpython-freethreading
          CIBW_ENVIRONMENT: A=${{ matrix.python }} B=${{ secrets.B }}
          CIBW_BEFORE_BUILD: make ${{ needs.a.outputs.b }}
"""


def pythons(rows):
    return {
        name: " ".join(row.row.python) for name, row in rows.items() if name.startswith("linux")
    }


def test_with_no_settings_every_platform_that_can_be_built_has_a_row(tmp_path):
    rows = planned(tmp_path, BUILT)
    assert rows.keys() >= LINUX
    assert all(name == row.system.name for name, row in rows.items() if name != "sdist")


def test_a_wheel_with_no_extension_module_is_built_for_other_systems_too(tmp_path):
    rows = planned(tmp_path, f'{BUILT}[tool.scikit-build]\nwheel.py-api = "py3"')
    assert {"macos-arm64", "windows-x64"} <= rows.keys()
    assert "ios" not in rows
    assert rows["macos-arm64"].file_names


def test_a_package_with_nothing_to_compile_gets_one_row(tmp_path):
    write(tmp_path, {"pyproject.toml": PACKAGE})
    list(write_files(tmp_path, "git+https://example.org/c@1a"))
    assert list(planned(tmp_path)) == ["any"]


@pytest.mark.parametrize("name", ["pyproject.toml", "cibuildwheel.toml"])
def test_the_selected_wheels_become_rows_and_the_rest_are_reported(tmp_path, name):
    table = """[tool.cibuildwheel]
build = "cp3{9,12,13}-* pp*"
skip = "cp312-*x86_64"
enable = "pypy"
free-threaded-support = true
linux = {archs = ["x86_64", "aarch64"], manylinux-aarch64-image = "manylinux_2_28"}
"""
    write(tmp_path, {"setup.cfg": "[metadata]\nname = demo", name: table})
    rows = planned(tmp_path)
    assert pythons(rows) == {
        "linux-x64": "3.13",
        "linux-x64-pypy": "pypy3.11 pypy3.12",
        "linux-arm64": "3.12 3.13",
        "linux-arm64-pypy": "pypy3.11 pypy3.12",
        "linux-riscv64": "3.12 3.13",
    }
    assert (rows["linux-x64"].row.glibc, rows["linux-arm64"].row.glibc) == (None, "2.28")
    musl = {name: row.row.python for name, row in rows.items() if name.startswith("musl")}
    assert musl == {"musl-x64": ("3.13",), "musl-arm64": ("3.12", "3.13")}
    for words in ("3.9", "free-threaded-support"):
        assert words in left_out(tmp_path)


@pytest.mark.parametrize(("library", "is_compiled"), [("yaml", True), ("pq", False)])
def test_a_musl_row_is_disabled_if_its_library_cannot_be_had(tmp_path, library, is_compiled):
    write(tmp_path, {"setup.py": f"setup(ext_modules=[Extension('a', libraries=['{library}'])])"})
    rows = planned(tmp_path, PACKAGE)
    assert rows["linux-x64"].row.packages == (f"lib{library}-dev",)
    assert bool(rows["musl-x64"].row.packages) == is_compiled == (not rows["musl-x64"].disabled)
    assert ("for musl crossdock compiles only" in left_out(tmp_path)) != is_compiled


def test_pythons_whose_overrides_differ_get_a_row_of_their_own(tmp_path):
    table = """build = "cp3{12,13,14,14t}-manylinux_aarch64"
test-skip = "cp312-*"
overrides = [{select = "cp314t-*", environment = {A = "1"}}]"""
    rows = planned(tmp_path, TESTED + table)
    settings = {n: (rows[n].row.env, rows[n].row.smoke.wheel) for n in rows if "linux-arm64" in n}
    assert settings == {
        "linux-arm64": ({}, ("pytest",)),
        "linux-arm64-cp312": ({}, ()),
        "linux-arm64-cp314t": ({"A": "1"}, ("pytest",)),
    }
    assert pythons(rows)["linux-arm64"] == "3.13 3.14"


def test_a_stable_abi_wheel_is_built_with_a_python_that_the_platform_has(tmp_path):
    table = '[tool.scikit-build]\nwheel.py-api = "cp310"\n[tool.cibuildwheel]\nbuild = "cp310-*"'
    assert "-cp310-abi3-" in planned(tmp_path, BUILT + table)["linux-riscv64"].file_names[0]
    assert "Python 3.10" not in left_out(tmp_path)


def test_a_workflows_variables_are_read_for_each_job_of_its_matrix(tmp_path):
    write(tmp_path, {".github/workflows/wheels.yml": WORKFLOW})
    rows = planned(tmp_path, PACKAGE)
    assert pythons(rows) == dict.fromkeys(("linux-x64", "linux-arm64", "linux-riscv64"), "3.13") | {
        "linux-s390x": "3.11"
    }
    assert (rows["linux-x64"].row.env, rows["linux-s390x"].row.env) == (
        {"A": "cp313"},
        {"A": "cp311"},
    )
    assert rows["linux-riscv64"].row.smoke.wheel == ("check",)
    for words in ("wheels.yml (CIBW_BEFORE_BUILD)", "environment (B)", "(make cython)"):
        assert words in left_out(tmp_path)


def test_a_workflows_command_line_counts_and_another_packages_does_not(tmp_path):
    script = "pip install cibuildwheel\ncibuildwheel --only cp313-manylinux_i686 --output-dir dist"
    steps = f"[{{run: {script!r}}}, {{run: cibuildwheel other --archs s390x}}]".replace("'", '"')
    workflow = f"jobs: {{a: {{runs-on: ubuntu-24.04, steps: {steps}}}}}"
    write(tmp_path, {".github/workflows/a.yaml": workflow, "other/setup.py": ""})
    assert pythons(planned(tmp_path, PACKAGE)).keys() == {
        "linux-x86",
        "linux-arm64",
        "linux-riscv64",
    }


def test_settings_that_cannot_be_read_are_reported(tmp_path):
    write(tmp_path, {".github/workflows/a.yml": "jobs: [cibuildwheel", ".travis.yml": "CIBW_SKIP"})
    assert planned(tmp_path, TABLE).keys() >= LINUX
    assert "a.yml: it cannot be read" in left_out(tmp_path)
    assert "(.travis.yml)" in left_out(tmp_path)


def test_a_wheel_that_an_override_makes_abi3_serves_the_later_pythons(tmp_path):
    table = """[tool.cibuildwheel]
build = "cp3{11,12,13}-manylinux_aarch64"
overrides = [{select = "cp312-*", config-settings = {"wheel.py-api" = "cp312"}}]"""
    rows = planned(tmp_path, BUILT + table)
    assert (pythons(rows)["linux-arm64"], pythons(rows)["linux-arm64-cp311"]) == (
        "3.12 3.13",
        "3.11",
    )
    assert [name.split("-")[2:4] for name in rows["linux-arm64"].file_names] == [["cp312", "abi3"]]


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("CMakeLists.txt", "project(a)\ninclude(CTest)\nadd_test(t t)"),
        ("meson.build", "project('a')"),
    ],
)
def test_a_project_with_no_package_gets_an_archive_from_each_row(tmp_path, name, code):
    write(tmp_path, {name: code})
    rows = planned(tmp_path)
    assert rows["linux-riscv64"].file_names == ("a-b1-bin-linux-riscv64.tar.gz",)
    assert "macos-arm64" in rows
    assert ("ios" in rows) == (name == "CMakeLists.txt")
