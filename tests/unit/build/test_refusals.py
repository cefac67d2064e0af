"""`plan` refuses, with its line, a row that could never be built or a setting with no effect."""

import pytest

from crossdock.plan import make_plan
from crossdock.support.errors import InputError

MANY = ", ".join(f"D{n}: 1" for n in range(9000))


@pytest.mark.parametrize(
    ("settings", "cure"),
    [
        ("platform: linux-x64, python: 3.13t", "has no Python 3.13t; choose from 3.10, 3.11"),
        ("platform: android-arm64", "extension modules for android-arm64 need its own Python"),
        ("platform: macos-universal, toolchain: host", "only with 'toolchain: zig'"),
        ("platform: pyodide", "only cibuildwheel builds pyodide"),
        ("platform: ios", "set 'artifacts: archive', or 'builder: cibuildwheel'"),
        ("platform: linux-x64, python: pypy3.11", "only cibuildwheel builds for pypy3.11"),
        ("platform: ios, builder: cibuildwheel, artifacts: wheel, python: 3.12", "no Python 3.12"),
        ("platform: linux-x64, toolchain: gcc", "write zig, host, ndk or the path"),
        ("platform: linux-s390x, toolchain: host", "this machine's compiler cannot build"),
        ("platform: linux-x64, glibc: 2.99", "write 2.43 or earlier"),
        ("platform: linux-x64, license: NOTICE", "NOTICE; correct the path"),
        ("platform: linux-x64, smoke: {sources: tests}", "tests; correct the path"),
        ("platform: linux-x64, artifacts: wheel, smoke: {archive: a}", "archive has no effect"),
        ("platform: ios, artifacts: archive, smoke: {archive: a}", "smoke.archive has no effect"),
        ("platform: any, artifacts: wheel, smoke: {cpus: haswell}", "smoke.cpus has no effect"),
        ("platform: linux-x64, smoke: {must-not-count: late-moves}", "no CPU counts it"),
        ("platform: linux-x64, smoke: {wheel: 'a | b'}", "no shell runs it"),
        ("platform: linux-x64, smoke: {wheel: 'cd a && b'}", "starts with 'cd'"),
    ],
)
def test_a_row(project, settings, cure):
    project.replace("pyproject.toml", 'wheel.py-api = "py3"\n', "")
    project.set_rows(f"{{id: a, {settings}}}")
    with pytest.raises(InputError, match=f"matrix.yaml:12: .*{cure}"):
        make_plan(project.root / "matrix.yaml")


@pytest.mark.parametrize("setting", ["defines: {A: 1}", "ctest: true"])
def test_a_setting_that_the_back_end_would_not_get(project, setting):
    project.replace("pyproject.toml", "scikit_build_core.build", "setuptools.build_meta")
    project.set_rows(f"{{id: a, platform: linux-arm64, artifacts: wheel, {setting}}}")
    with pytest.raises(InputError, match=r"matrix\.yaml:12: .* CMake does not build 'a'"):
        make_plan(project.root / "matrix.yaml")


@pytest.mark.parametrize(
    ("defaults", "count", "cause"),
    [
        (f"{{defines: {{{MANY}}}}}", 9000, "pass 8 MB"),
        ("{}", 11000, "pass 8 MB"),
        ("{platfrom: any}", 9000, "did you mean 'platform'"),
    ],
    ids=["large defaults", "many rows", "one mistake in every row"],
)
def test_a_matrix_that_multiplies_out_is_refused(project, defaults, count, cause):
    rows = "".join(f"    - id: r{n}\n" for n in range(count))
    project.write(
        "matrix.yaml", f"name: a\ndefaults: {defaults}\ngroups:\n  - name: b\n    targets:\n{rows}"
    )
    with pytest.raises(InputError, match=cause):
        make_plan(project.root / "matrix.yaml")
