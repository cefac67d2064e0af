"""Wheels for Pythons that nobody packages for the target: built, audited, and not called run."""

import json
import re
import zipfile

import pytest
from tests.support.modules import MODULE, empty_project, with_module, with_rows
from tests.support.projects import slow

from crossdock.fetch import debian
from crossdock.manifest import Manifest, vouchers_in
from crossdock.plan import make_plan
from crossdock.python.headers import headers
from crossdock.python.spec import PYTHONS
from crossdock.systems import PLATFORMS

SETUP = """\
import json, platform, struct, sys, sysconfig
from setuptools import Extension, setup
seen = [sys.maxsize.bit_length() + 1, 8 * struct.calcsize("P"), platform.architecture()[0]]
seen += [sys.byteorder, sysconfig.get_config_var("Py_GIL_DISABLED")]
json.dump(seen, open("demo/seen.json", "w"))
setup(name="demo", version="1.0", packages=["demo"], package_data={"demo": ["*.json"]},
      ext_modules=[Extension("demo.core", ["module.c"])])
"""
ABI3T = """\
#include <Python.h>
PyABIInfo_VAR(abi);
static PySlot slots[] = {PySlot_STATIC_DATA(Py_mod_abi, &abi), PySlot_END};
PyMODEXPORT_FUNC PyModExport_core(void) { return slots; }
"""
ROW = "{id: row, platform: linux-%s, artifacts: wheel, python: %s}"


@pytest.fixture
def demo(tmp_path):
    project = empty_project(tmp_path / "demo")
    project.write("demo/__init__.py", "")
    project.write("module.c", MODULE % {"name": "core", "code": ""})
    project.write("setup.py", SETUP)
    return project


def test_python_left_out_means_every_maintained_one_that_the_project_takes(demo):
    demo.replace("setup.py", 'version="1.0"', 'version="1.0", python_requires=">=3.9,!=3.12.*"')
    with_rows(demo, "{id: row, platform: linux-riscv64, artifacts: wheel}")
    demo.replace("matrix.yaml", "defaults: {python: 3.13}", "")
    [row] = make_plan(demo.root / "matrix.yaml").rows
    assert [name.split("-")[2] for name in row.file_names] == ["cp311", "cp313", "cp314", "cp315"]


@pytest.mark.parametrize(
    ("arch", "python", "seen"),
    [
        ("x86", "3.15t", [32, 32, "32bit", "little", 1]),
        slow("s390x", "3.12", [64, 64, "64bit", "big", 0]),
    ],
)
def test_it_is_built_as_the_target_and_blocks_publishing_alone(demo, arch, python, seen):
    with_rows(demo, ROW % (arch, python))
    assert f"has Python {python} for linux-{arch}" in demo.crossdock("release")
    [path] = demo.root.glob(f"dist/b1/*-cp{python.replace('.', '')}-*.whl")
    assert json.loads(zipfile.ZipFile(path).read("demo/seen.json")) == seen
    row = Manifest.load(demo.root / "dist/b1").targets["row"]
    assert (row.verified, row.checks, len(row.unproven())) == ("not-run", (), 1)


def test_a_wheel_that_ran_vouches_for_it_and_a_missing_name_stops_it(demo):
    with_rows(demo, ROW % ("x64", "[3.14t, 3.15t], smoke: {cpus: x86-64}"))
    assert "demo.core turns the GIL back on" in demo.crossdock("release")
    row = Manifest.load(demo.root / "dist/b1").targets["row"]
    assert [asset.verified for asset in row.files] == ["emulated", "not-run"]
    alone = row.part(lambda asset: asset.lacks_interpreter)
    assert (row.unproven(), alone.unproven(vouchers_in([row]))) == ([], [])
    assert alone.unproven() == list(alone.files)
    demo.write("module.c", MODULE % {"name": "core", "code": "void PyGone_X(void); PyGone_X();"})
    printed = demo.crossdock("release", "--python=3.15t", expect=1)
    assert "uses PyGone_X, which Python 3.15t does not have" in printed


def test_one_abi3t_wheel_serves_both_kinds_of_python(demo):
    (demo.root / "setup.py").unlink()
    with_module(demo, "core")
    demo.write("module.c", ABI3T)
    demo.replace("CMakeLists.txt", "Development.Module", "Development.SABIModule")
    demo.replace("CMakeLists.txt", "WITH_SOABI", "WITH_SOABI USE_SABI 3.15")
    demo.replace(
        "pyproject.toml",
        "[project]",
        '[tool.scikit-build]\nwheel.py-api = "cp315.cp315t"\n[project]',
    )
    with_rows(demo, ROW % ("x64", "[3.15, 3.15t], smoke: {cpus: x86-64}"))
    demo.crossdock("release")
    row = demo.manifest()["targets"]["row"]
    assert [file["name"] for file in row["files"]] == [
        "demo-1.0-cp315-abi3.abi3t-manylinux_2_17_x86_64.whl"
    ]
    assert {(c["python"], *c["loaded"]) for c in row["checks"]} == {("3.15", "demo/core.abi3t.so")}


@pytest.mark.slow
@pytest.mark.parametrize("platform", [name for name in PLATFORMS if name.startswith("linux")])
def test_derived_headers_have_the_sizes_of_debians_own(platform):
    def sizes(path):
        pattern = r"^# *define +((?:SIZEOF|ALIGNOF|DOUBLE_IS)\w+) (\d+)"
        found = dict(re.findall(pattern, path.read_text(), re.MULTILINE))
        return found | {"SIZEOF_TIME_T": "Debian has widened it"}

    system = PLATFORMS[platform]
    root = debian.unpacked("headers", system.arch.debian, ["libpython3.15-dev"], debian.TESTING)
    own = next(root.glob("usr/include/*/python3.15/pyconfig.h"))
    assert sizes(headers(system, PYTHONS["3.15"]) / "pyconfig.h") == sizes(own)
