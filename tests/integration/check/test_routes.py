"""Each kind of fault, on each system and source of Python, in a wheel and in an archive."""

import sys

import pytest
from tests.support.projects import Project

# Debian 12, 13 and testing have 3.11, 3.13 and 3.15. The others are conda-forge's.
ROUTES = {
    "x64": ("linux-x64", ["3.10", "3.13", "3.14", "3.15"], "[x86-64, host]"),
    "arm64": ("linux-arm64", ["3.11", "3.12"], "cortex-a53"),
    "riscv64": ("linux-riscv64", ["3.15"], "rv64gc"),
    "windows": ("windows-x64", ["3.14"], "wine-x86-64"),
    "android": ("android-arm64", ["3.15"], "android-cortex-a53"),
}
# What the wheel's and the archive's checks must say. None stands for a pass.
FAULTS = {
    "sound": (None, None),
    "crash_at_load": ("importing the wheel", "loading the archive's libraries"),
    "missing_dependency": ("No module named 'undeclared'", None),
    "crashing_program": ("`tool`", "`tool`"),
}


@pytest.fixture(scope="module")
def targets(tmp_path_factory):
    project = Project.create(tmp_path_factory.mktemp("routes") / "planted", "planted")
    rows = []
    for fault in FAULTS:
        project.write(f"{fault}/pyproject.toml", f'[project]\nname = "{fault}"\nversion = "1.0"\n')
        for route, (platform, pythons, cpus) in ROUTES.items():
            smoke = f"{{wheel: tool, archive: tool, cpus: {cpus}}}"
            where = f"source: {fault}, platform: {platform}, python: {pythons}"
            rows.append(f"{{id: {fault}-{route}, {where}, smoke: {smoke}}}")
    defaults = f"{{builder: command, commands: '{sys.executable} ../make.py {{output}}'}}"
    project.write(
        "matrix.yaml", f"name: p\ndefaults: {defaults}\ngroups:\n  - name: All\n    targets:\n"
    )
    project.set_rows(*rows)
    project.commit()
    project.crossdock("release", expect=1)
    return project.manifest("b2")["targets"]


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("fault", FAULTS)
def test_the_fault_is_stopped_by_every_check(targets, fault, route):
    row = targets[f"{fault}-{route}"]
    assert row["status"] == ("built" if fault == "sound" else "failed"), row.get("reason")
    assert {check.get("python") for check in row["checks"]} == {None, *ROUTES[route][1]}
    for check in row["checks"]:
        cause = FAULTS[fault]["python" not in check]
        assert check["passed"] == (cause is None)
        if cause:
            assert cause in check["error"]
        else:
            assert (len(check["loaded"]), check["not_loaded"]) == (2, [])
