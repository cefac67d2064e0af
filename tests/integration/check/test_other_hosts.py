"""`crossdock smoke` where the workflow runs it: on Windows and on a Mac.

Windows is Wine with a real Windows Python 3.14, and no git. There is no Mac, so that side runs on
Linux with crossdock told that it is one, and with zig's linker behind `xcrun`.
"""

import json
import shutil
import tarfile
from functools import partial

import pytest
from tests.support import other_hosts
from tests.support.modules import MODULE, empty_project, with_rows
from tests.support.projects import Project, shell

from crossdock.manifest import Manifest
from crossdock.python.spec import PYTHONS
from crossdock.python.target_root import target_root
from crossdock.systems import PLATFORMS

SETUP = """\
from setuptools import Extension, setup
setup(name="demo", version="1", packages=["demo"],
      ext_modules=[Extension("demo.core", ["module.c"])])
"""
MAY_DOWNLOAD = """
import os, crossdock.cli
del os.environ["UV_PYTHON_DOWNLOADS"]
crossdock.cli.main()
"""
SLEEPERS = """
import subprocess, sys, time
from crossdock.support import process
child = "import sys, time; print('started', flush=True); time.sleep(600)"
parent = f"import subprocess, sys; subprocess.run([sys.executable, '-c', {child!r}])"
done = process.run([sys.executable, "-c", parent], timeout=5, check=False)
print(done.output, done.outcome)
print(subprocess.run(["tasklist"], capture_output=True, text=True).stdout.count("python"), "left")
"""


@pytest.fixture(scope="module")
def windows_python(tmp_path_factory):
    return other_hosts.windows_python(tmp_path_factory.mktemp("windows"))


@pytest.fixture
def on_windows(windows_python):
    return partial(shell, *windows_python)


def test_windows_runs_its_row_and_keeps_the_earlier_checks(on_windows, tmp_path):
    project = Project.create(tmp_path / "summer", history=False)
    project.write("PKG-INFO", "")
    project.set_rows(
        "{id: win, platform: windows-x64, python: 3.14}", "{id: mac, platform: macos-x64}"
    )
    project.crossdock("release", "--tag", "b1", "--only", "win")
    smoke = ("-m", "crossdock", "smoke", "--tag", "b1")
    on_windows(*smoke, "--only", "win", cwd=project.root)
    row = project.manifest()["targets"]["win"]
    assert [file["verified"] for file in row["files"]] == ["native", "native"]
    assert {check["cpu"] for check in row["checks"]} == {"wine-x86-64", "wine", "host"}
    assert "\r" not in (project.root / "dist/b1/SHA256SUMS").read_bytes().decode()
    refusal = on_windows(*smoke, "--only", "mac", cwd=project.root, expect=2)
    assert "mac is for macos-x64, and this is windows-x64" in refusal


def with_wheels_for(root, python, code="", requires=()):
    project = empty_project(root)
    project.write("demo/__init__.py", "".join(f"import {name}\n" for name in requires))
    project.write("module.c", MODULE % {"name": "core", "code": code})
    project.write("setup.py", SETUP)
    smoke = {"wheel": 'python -c "import sys; print(sys.version_info[1])"', "expect": python[2:4]}
    row = {"id": "win", "platform": "windows-x64", "artifacts": "wheel", "python": python}
    with_rows(project, json.dumps(row | {"smoke": smoke}))
    shutil.rmtree(root / ".git")
    project.write("PKG-INFO", "")
    project.crossdock("build", "--tag", "b1")
    return project


@pytest.mark.slow
@pytest.mark.parametrize(
    ("code", "requires", "error"),
    [("", (), None), ("abort();", (), "importing the wheel"), ("", ["absent"], "named 'absent'")],
)
def test_windows_runs_a_wheel_in_its_own_python(on_windows, tmp_path, code, requires, error):
    project = with_wheels_for(tmp_path / "demo", "3.13", code, requires)
    env = {"WINEPATH": f"Z:{target_root(PLATFORMS['windows-x64'], PYTHONS['3.13']).path}"}
    smoke = ("-m", "crossdock", "smoke", "--tag", "b1")
    printed = on_windows(*smoke, cwd=project.root, env=env, expect=int(bool(error)))
    [check] = project.manifest()["targets"]["win"]["checks"]
    assert (check["python"], check["how"], check["passed"]) == ("3.13", "native", not error)
    assert (error or "native") in printed


@pytest.mark.slow
def test_uv_installs_a_python_that_the_machine_lacks(on_windows, tmp_path):
    project = with_wheels_for(tmp_path / "demo", "3.14t")
    smoke = ("-m", "crossdock", "smoke", "--tag", "b1")
    assert "cannot get Python 3.14t" in on_windows(*smoke, cwd=project.root, expect=1)
    root = target_root(PLATFORMS["windows-x64"], PYTHONS["3.14t"])
    with tarfile.open(tmp_path / "python.tar.gz", "w:gz", compresslevel=0) as archive:
        archive.add(root.path, "python", filter=lambda m: m.replace(mode=0o755, deep=False))
    major, minor, patch = map(int, root.release.split("."))
    download = {
        "name": "cpython",
        "major": major,
        "minor": minor,
        "patch": patch,
        "prerelease": "",
        "os": "windows",
        "arch": {"family": "x86_64", "variant": None},
        "libc": "none",
        "variant": "freethreaded",
        "url": f"file:///Z:{tmp_path}/python.tar.gz",
        "sha256": None,
    }
    (tmp_path / "downloads.json").write_text(json.dumps({"only": download}))
    env = {"UV_PYTHON_DOWNLOADS_JSON_URL": f"Z:{tmp_path}/downloads.json"}
    on_windows("-c", MAY_DOWNLOAD, *smoke[2:], cwd=project.root, env=env)
    [check] = project.manifest()["targets"]["win"]["checks"]
    assert (check["python"], check["loaded"]) == ("3.14t", ["demo/core.cp314t-win_amd64.pyd"])


def test_a_mac_is_told_what_works_there(project):
    crossdock = (*other_hosts.mac_python(), "-m", "crossdock")
    for command, status in (("doctor", 0), ("release", 2)):
        printed = shell(*crossdock, command, cwd=project.root, expect=status)
        assert "For all else use Linux" in " ".join(printed.split())


def test_on_windows_a_timeout_ends_the_grandchildren_too(on_windows):
    assert on_windows("-c", SLEEPERS) == "started\n timed out after 5 s\n1 left\n"


@pytest.mark.parametrize("undefined", [False, True])
def test_a_mac_links_the_xcframework_from_another_checkout(project, tmp_path, undefined):
    if undefined:
        project.write("extra.c", "int nowhere(void);\nint extra(void) { return nowhere(); }\n")
        project.replace("CMakeLists.txt", "sum STATIC sum.c", "sum STATIC sum.c extra.c")
    project.set_rows("{id: ios, platform: ios, artifacts: archive}")
    project.commit()
    project.crossdock("release")
    project.git("clone", "--config=core.autocrlf=true", ".", tmp_path / "mac")
    mac = Project(tmp_path / "mac")
    shutil.copytree(project.root / "dist", mac.root / "dist")
    smoke = (*other_hosts.mac_python_with_xcode(tmp_path), "-m", "crossdock", "smoke")
    output = shell(*smoke, cwd=mac.root, expect=int(undefined))
    row = mac.manifest("b2")["targets"]["ios"]
    assert [(check["cpu"], check["passed"]) for check in row["checks"]] == [
        ("xcode", not undefined)
    ]
    assert row["verified"] == "not-run"
    assert bool(Manifest.load(mac.root / "dist/b2").targets["ios"].unproven()) == undefined
    assert ("undefined symbol: nowhere" if undefined else "linked with xcode") in output
