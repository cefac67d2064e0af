"""Extension modules of each kind, cross-built and run in the target's Python."""

import zipfile

import pytest
from tests.support.projects import Project


def wheels(project, tag):
    return sorted((project.root / "dist" / tag).glob("*.whl"))


@pytest.mark.slow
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
    modules = [name for name in modules if not name.startswith("bindings.libs/libc++_shared-")]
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


@pytest.mark.slow
def test_one_abi3_wheel_serves_later_pythons_and_carries_its_library(squeeze):
    planned = squeeze.crossdock("plan", "--files")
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
        contents = zipfile.ZipFile(wheel)
        assert any(name.startswith("squeeze.libs/liblz4-") for name in contents.namelist())
        notices = "squeeze-2.1.0.dist-info/licenses/bundled"
        texts = {n: contents.read(n) for n in contents.namelist() if n.startswith(notices)}
        assert b"Yann Collet" in texts[f"{notices}/liblz4-1/copyright"]
        assert b"GENERAL PUBLIC LICENSE" in texts[f"{notices}/liblz4-1/GPL-2"]
        # liblz4 needs libxxhash on Debian 13.
        has_xxhash = any("libxxhash-" in name for name in contents.namelist())
        assert (f"{notices}/libxxhash0/copyright" in texts) == has_xxhash == ("riscv" in wheel.name)


def test_setuptools_scm_gives_the_version_between_tags(squeeze):
    squeeze.set_rows("{id: sdist, platform: any, artifacts: sdist}")
    short = squeeze.commit()[:7]
    squeeze.git("tag", "b2")
    squeeze.crossdock("release")
    [sdist] = squeeze.manifest("b2")["targets"]["sdist"]["files"]
    assert sdist["name"].startswith(f"squeeze-2.1.1.dev1+g{short}")


@pytest.mark.slow
def test_test_dependencies_come_from_wheels_debian_and_pure_sdists(squeeze):
    # Debian has neither. The first is only an sdist; the second needs a NumPy for riscv64.
    requires = "[stringcase==1.2.0, einx==0.3.0]"
    check = "import stringcase, numpy; print(1019)"
    smoke = f"requires: {requires}, wheel: 'python -c \"{check}\"', cpus: rv64gc"
    squeeze.set_rows(f"{{id: riscv64, platform: linux-riscv64, smoke: {{{smoke}}}}}")
    assert "ran on rv64gc" in squeeze.crossdock("release")


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("defines: {FAULT: host-suffix}", "has the suffix of another Python"),
        (
            "defines: {FAULT: unstable-abi}",
            "uses PyFunction_GetCode, not in the stable ABI of cp312",
        ),
        ("defines: {FAULT: other-headers}", "not the target's headers"),
        ("smoke: {requires: scoring-matrices==0.3.5}", "no wheel, Debian package or pure sdist"),
        ("smoke: {requires: 'numpy>=999'}", "numpy cannot be had for Python 3.13 on linux-riscv64"),
    ],
)
def test_what_does_not_fit_the_target_is_named(squeeze, settings, cause):
    squeeze.set_rows(f"{{id: riscv64, platform: linux-riscv64, {settings}}}")
    assert cause in squeeze.crossdock("release", expect=1)
