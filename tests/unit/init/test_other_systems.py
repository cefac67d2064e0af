from tests.support.first_matrix import BUILT, planned

MACOS = """[tool.cibuildwheel]
build = "cp3{11,14}-*"
test-command = "python -m demo"
[tool.cibuildwheel.macos]
archs = ["arm64", "universal2"]
environment = {MACOSX_DEPLOYMENT_TARGET = "10.14", ARCHFLAGS = "-arch arm64", A = "1"}
"""
OTHERS = """[tool.cibuildwheel]
build = "{cp313,pp311}-*"
enable = "pypy"
test-command = "python -m demo"
linux = {archs = ["aarch64"]}
ios = {archs = ["all"]}
pyodide = {build-verbosity = 1}
"""


def test_macos_gets_the_projects_rows_with_nothing_waived(tmp_path):
    rows = planned(tmp_path, BUILT + MACOS)
    own = {name: plan.row for name, plan in rows.items() if name.startswith("macos")}
    assert {name: (row.min_os, row.env, row.smoke.wheel) for name, row in own.items()} == {
        "macos-arm64": (None, {"A": "1"}, ("python -m demo",)),
        "macos-universal": ("10.14", {"A": "1"}, ("python -m demo",)),
    }
    assert not any(row.native_runner or row.smoke.allow_not_run for row in own.values())


def test_other_pythons_go_to_cibuildwheel(tmp_path):
    rows = {n: p.row for n, p in planned(tmp_path, BUILT + OTHERS).items() if not p.disabled}
    handed = {name: row for name, row in rows.items() if row.builder == "cibuildwheel"}
    assert {name: (*row.python, row.smoke.allow_not_run) for name, row in handed.items()} == {
        "linux-arm64-pypy": ("pypy3.11", True),
        "macos-arm64-pypy": ("pypy3.11", False),
        "macos-x64-pypy": ("pypy3.11", False),
        "windows-x64-pypy": ("pypy3.11", False),
        "ios": ("3.13", True),
        "pyodide": ("3.13", True),
    }
    assert handed["linux-arm64-pypy"].runner == "ubuntu-24.04-arm"
    assert handed["macos-x64-pypy"].smoke.wheel == ("python -m demo",)
