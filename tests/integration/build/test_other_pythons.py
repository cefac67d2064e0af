"""Wheels for PyPy, Pyodide and iOS, from a stand-in for cibuildwheel."""

import json
import zipfile

import pytest
from tests.support import other_hosts
from tests.support.modules import PYPROJECT, empty_project, with_rows
from tests.support.projects import FIXTURES, shell

from crossdock.build.backends.cibuildwheel import platform_identifier
from crossdock.manifest import Manifest
from crossdock.support import files
from crossdock.systems import PLATFORMS

WASM = b"\0asm\1\0\0\0"


@pytest.fixture
def demo(tmp_path):
    project = empty_project(tmp_path / "demo")
    project.write("pyproject.toml", PYPROJECT)
    (tmp_path / "modules").mkdir()
    (tmp_path / "modules/pyodide_wasm32").write_bytes(WASM)
    return project


def row(demo, platform, drive="", **settings):
    env = {"PYTHONPATH": FIXTURES / "other_wheels", "MODULES": demo.root.parent / "modules"}
    env = {name: f"{drive}{path}" for name, path in env.items()} | {"CIBW_CONTAINER_ENGINE": "any"}
    own = {"id": platform, "platform": platform, "builder": "cibuildwheel", "artifacts": "wheel"}
    return json.dumps(own | {"env": env} | settings)


def write_module(demo, system):
    """Gives its path."""
    folder = files.fresh_folder(demo.root.parent / "compiler")
    compiler = system.toolchain(files.fresh_folder(folder / "toolchain"), folder).env["CC"]
    (folder / "core.c").write_text("int core(void) { return 0; }")
    path = demo.root.parent / "modules" / platform_identifier(system)
    shell(compiler, "-shared", "-fPIC", folder / "core.c", "-o", folder / "core.so")
    return (folder / "core.so").replace(path)


def test_pyodide_and_pypy_join_the_manifest_and_are_not_called_run(demo):
    module = write_module(demo, PLATFORMS["linux-x64"])
    rows = (row(demo, "pyodide"), row(demo, "linux-x64", python="pypy3.11"), row(demo, "ios"))
    with_rows(demo, *rows)
    assert "left to the workflow: ios" in demo.crossdock("release")
    targets = Manifest.load(demo.root / "dist/b1").targets
    assert {a.name: a.why_not_run for t in targets.values() for a in t.unproven()} == {
        "demo-1.0-cp313-cp313-pyodide_2025_0_wasm32.whl": "Linux cannot run programs for pyodide",
        "demo-1.0-pp311-pypy311_pp80-manylinux_2_28_x86_64.whl": (
            "crossdock has no PyPy for linux-x64"
        ),
    }
    for path in demo.root.glob("dist/b1/*.whl"):
        assert zipfile.ZipFile(path).read("demo/skipped.json") == b"null"
    assert "builds ios only on macOS" in demo.crossdock("release", "--only=ios", expect=2)
    demo.set_rows(row(demo, "pyodide", runner="ubuntu-24.04"))
    assert "names its 'runner'" in demo.crossdock("release", expect=2)
    module.replace(module.with_name("pyodide_wasm32"))
    assert "pyodide is WebAssembly" in demo.crossdock("release", "--only=pyodide", expect=1)


@pytest.mark.slow
def test_a_mac_builds_the_wheels_for_ios_and_they_merge_with_linuxs(demo):
    variants = PLATFORMS["ios"].for_python(13, False, False).wheel_variants
    device, simulator, _ = (write_module(demo, variant) for variant in variants)
    with_rows(demo, row(demo, "ios"), row(demo, "pyodide"))
    on_a_mac = (*other_hosts.mac_python(), "-m", "crossdock", "release")
    shell(*on_a_mac, "--out", "../parts/mac", cwd=demo.root)
    demo.crossdock("release", "--out", "../parts/linux")
    demo.crossdock("merge", "../parts")
    planned = json.loads(demo.crossdock("plan", "--json"))["rows"][0]["files"]
    assert sorted(planned) == [file["name"] for file in demo.manifest()["targets"]["ios"]["files"]]
    assert planned[0] == "demo-1.0-cp313-cp313-ios_13_0_arm64_iphoneos.whl"
    simulator.copy(device)
    assert "is built for IOS_SIMULATOR, not IOS" in shell(*on_a_mac, cwd=demo.root, expect=1)


@pytest.mark.slow
def test_windows_builds_its_wheel_for_pypy(demo, tmp_path):
    write_module(demo, PLATFORMS["windows-x64"])
    with_rows(demo, row(demo, "windows-x64", "Z:", python="pypy3.11"))
    files.remove(demo.root / ".git")
    demo.write("PKG-INFO", "")
    python = other_hosts.windows_python(tmp_path / "windows")
    shell(*python, "-m", "crossdock", "build", "--tag=b1", cwd=demo.root)
    [path] = demo.root.glob("dist/b1/demo-1.0-pp311-pypy311_pp80-win_amd64.whl")
    assert zipfile.ZipFile(path).read("demo/skipped.json") == b'"*"'
