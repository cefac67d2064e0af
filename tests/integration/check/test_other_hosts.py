"""`crossdock smoke` where the workflow runs it: on Windows and on a Mac.

Windows is Wine with a real Windows Python 3.14, and no git. There is no Mac, so that side runs on
Linux with crossdock told that it is one, and with zig's linker behind `xcrun`.
"""

import os
import shutil
import sys
import tomllib

import pytest
from tests.support import older_python
from tests.support.projects import REPOSITORY, Project, shell

from crossdock.fetch import wine
from crossdock.python.spec import PYTHONS
from crossdock.python.target_root import target_root
from crossdock.runners.environments import dependencies
from crossdock.support import files
from crossdock.systems import PLATFORMS

AS_A_MAC = """
import platform, crossdock.cli
platform.system, platform.machine = lambda: "Darwin", lambda: "arm64"
crossdock.cli.main()
"""
# xcrun --sdk SDK clang++ -target ARCH-apple-ios... OPTIONS
XCRUN = """
[ "$1" = clang ] && exec echo stand-in
compiler="{folder}/$2-${{5%%-*}}/cc"
shift 5
exec "$compiler" "$@"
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
def on_windows(tmp_path_factory):
    """Runs Windows' Python, with crossdock and all that it needs short of the compilers."""
    platform = PLATFORMS["windows-x64"]
    wanted = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]["dependencies"]
    target = ("--python", sys.executable, "--python-platform=windows", "--python-version=3.14")
    site = dependencies.provide(
        platform, PYTHONS["3.14"], target, wanted, ["ziglang", "cmake"]
    ).folder
    source = older_python.write_copy(REPOSITORY / "src", tmp_path_factory.mktemp("old") / "src")
    python = target_root(platform, PYTHONS["3.14"]).python
    env = {
        "PYTHONPATH": f"Z:{source};Z:{site}",
        "PYTHONPYCACHEPREFIX": f"Z:{tmp_path_factory.mktemp('bytecode')}",
        "CROSSDOCK_CACHE": f"Z:{tmp_path_factory.mktemp('cache')}",
        "PYTHONIOENCODING": "cp1252",
    }

    def run(*arguments, **options):
        return shell(wine.program(), python, *arguments, env=env, **options)

    return run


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
    for part in PLATFORMS["ios"].parts:
        sdk = "iphonesimulator" if part.is_simulator else "iphoneos"
        part.toolchain(files.fresh_folder(tmp_path / f"xcode/{sdk}-{part.processor}"), tmp_path)
    files.write_script(tmp_path / "bin/xcrun", XCRUN.format(folder=tmp_path / "xcode"))
    env = {"PATH": f"{tmp_path / 'bin'}:{os.environ['PATH']}"}
    output = shell(
        sys.executable, "-c", AS_A_MAC, "smoke", cwd=mac.root, env=env, expect=int(undefined)
    )
    row = mac.manifest("b2")["targets"]["ios"]
    assert [(check["cpu"], check["passed"]) for check in row["checks"]] == [
        ("xcode", not undefined)
    ]
    assert row["verified"] == "not-run"
    assert ("undefined symbol: nowhere" if undefined else "linked with xcode") in output
