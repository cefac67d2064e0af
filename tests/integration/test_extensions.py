"""Extension modules of each kind, cross-built and run in the target's Python."""

import zipfile

import pytest
from tests.support.projects import Project


def wheels(project, tag):
    return sorted((project.root / "dist" / tag).glob("*.whl"))


def test_init_then_release_runs_the_projects_own_tests_on_each_cpu(tmp_path):
    project = Project.create(tmp_path / "bindings", "bindings")
    project.crossdock("init")
    assert "wheel: ['pytest {project}/tests']" in (project.root / "matrix.yaml").read_text()
    project.commit()
    project.crossdock("release", "--only", "linux-riscv64,sdist")
    row = project.manifest("b2")["targets"]["linux-riscv64"]
    assert [check["cpu"] for check in row["checks"]] == ["rv64gc", "rvv-256"]
    [wheel] = wheels(project, "b2")
    assert wheel.name == "bindings-1.0-cp313-cp313-manylinux_2_31_riscv64.whl"
    modules = [name for name in zipfile.ZipFile(wheel).namelist() if name.endswith(".so")]
    assert "def negate" in zipfile.ZipFile(wheel).read("bindings/with_nanobind.pyi").decode()
    assert [name.partition(".")[2] for name in modules] == ["cpython-313-riscv64-linux-gnu.so"] * 3

    project.replace("tests/test_bindings.py", "== -42", "== 42")
    assert "`pytest {project}/tests` exited with status 1" in project.crossdock(
        "release", "--only", "linux-riscv64", expect=1
    )


@pytest.fixture
def squeeze(tmp_path):
    project = Project.create(tmp_path / "squeeze", "squeeze")
    project.git("tag", "v2.1.0")
    return project


def test_one_abi3_wheel_serves_later_pythons_and_carries_its_library(squeeze):
    planned = squeeze.crossdock("plan")
    squeeze.crossdock("release")
    names = [wheel.name for wheel in wheels(squeeze, "v2.1.0")]
    assert names == [
        "squeeze-2.1.0-cp311-cp311-manylinux_2_36_aarch64.whl",
        "squeeze-2.1.0-cp312-abi3-manylinux_2_36_aarch64.whl",
        "squeeze-2.1.0-cp312-abi3-manylinux_2_41_riscv64.whl",
    ]
    assert all(name.replace("2.1.0", "{version}") in planned for name in names)
    checks = squeeze.manifest("v2.1.0")["targets"]["arm64"]["checks"]
    assert [check["python"] for check in checks] == ["3.11", "3.12", "3.13"]
    for wheel in wheels(squeeze, "v2.1.0"):
        assert any(n.startswith("squeeze.libs/liblz4-") for n in zipfile.ZipFile(wheel).namelist())


def test_setuptools_scm_gives_the_version_between_tags(squeeze):
    squeeze.set_rows("{id: sdist, platform: any, artifacts: sdist}")
    short = squeeze.commit()[:7]
    squeeze.git("tag", "b2")
    squeeze.crossdock("release")
    [sdist] = squeeze.manifest("b2")["targets"]["sdist"]["files"]
    assert sdist["name"].startswith(f"squeeze-2.1.1.dev1+g{short}")


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("defines: {FAULT: host-suffix}", "has the suffix of another Python"),
        (
            "defines: {FAULT: unstable-abi}",
            "uses PyFunction_GetCode, not in the stable ABI of cp312",
        ),
        ("defines: {FAULT: other-headers}", "not the target's headers"),
        ("python: 3.12", "has Python 3.12 for linux-riscv64; set 'python' to 3.13"),
        ("smoke: {requires: 'numpy>=999'}", "numpy cannot be had for Python 3.13 on linux-riscv64"),
    ],
)
def test_what_does_not_fit_the_target_is_named(squeeze, settings, cause):
    squeeze.set_rows(f"{{id: riscv64, platform: linux-riscv64, {settings}}}")
    assert cause in squeeze.crossdock("release", expect=1)
