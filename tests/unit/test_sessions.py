import sys
import tomllib

import nox
import pytest
from tests.support.projects import REPOSITORY, shell


@pytest.fixture
def run_nox(project):
    project.write(
        "noxfile.py",
        "import nox\nfrom crossdock import sessions\nsessions.register('matrix.yaml')\n"
        "@nox.session(python=False)\ndef lint(session): print('linted')\n",
    )
    return lambda *words, expect=0: shell(
        sys.executable, "-m", "nox", *words, cwd=project.root, expect=expect
    )


def test_each_row_has_a_build_and_a_smoke_session(run_nox):
    listing = run_nox("--list")
    for row in ("x64", "arm64", "riscv64", "later", "sdist"):
        assert f"build({row})" in listing
        assert f"smoke({row})" in listing


def test_a_disabled_rows_session_skips_with_its_reason(run_nox):
    assert "skipped: nobody has asked for it" in run_nox("-s", "build(later)")


@pytest.mark.parametrize("broken", ["groups: [", "name: x\ngroups: [{nmae: y}]"])
def test_a_broken_matrix_breaks_only_the_sessions_that_need_it(project, run_nox, broken):
    project.write("matrix.yaml", broken)
    assert "linted" in run_nox("-s", "lint")
    assert "matrix.yaml:2: " in run_nox("-s", "release", expect=2)


def test_the_noxfile_lists_crossdocks_own_dependencies():
    package = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]
    script = nox.project.load_toml(REPOSITORY / "noxfile.py")
    assert script["dependencies"] == package["dependencies"]
