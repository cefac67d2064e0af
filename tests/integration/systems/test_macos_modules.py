"""Extension modules for macOS. There is no Mac, so they are built and inspected, and never run."""

import json
import zipfile

import lief
import pytest
from tests.support.modules import MODULE, empty_project, with_module, with_rows
from tests.support.projects import Project, contents, slow

from crossdock.formats import archive
from crossdock.formats.binary import binaries_in
from crossdock.manifest import Manifest
from crossdock.plan import make_plan

ROW = "{id: row, platform: macos-%s, artifacts: wheel, %s}"
SETUP = """\
import json, os, platform, subprocess, sys
from setuptools import Extension, setup
options = {}
%s
setup(name="demo", version="1.0", packages=["demo"], package_data={"demo": ["*.json"]},
      ext_modules=[Extension("demo.core", ["module.c"], **options)])
"""
LOOKS_AROUND = """\
seen = [sys.platform, platform.system(), os.uname().sysname, subprocess.getoutput("uname")]
json.dump([*seen, platform.mac_ver()[0], platform.machine()], open("demo/seen.json", "w"))
options = {"libraries": ["z"], "extra_compile_args": "-arch x86_64 -arch arm64 -Werror".split()}
"""
# As a library is that a project builds for itself: one is named by its path, and one is not.
WITH_LIBRARIES = """\
for line in ("low.c -o liblow.dylib", "high.c -L. -llow -o $L -install_name $L"):
    os.makedirs("deps", exist_ok=True)
    subprocess.run(f"L=$PWD/deps/libhigh.dylib; $CC -dynamiclib {line}", shell=True, check=True)
options = {"libraries": ["high"], "library_dirs": ["deps"], "runtime_library_dirs": [os.getcwd()]}
"""
PROJECT = '[build-system]\nrequires = ["%s"]\nbuild-backend = "%s"\n[project]\nname = "demo"\n'
MESON = """\
project('demo', 'c', version: '1.0')
part = shared_library('part', 'part.c', install: true)
python = import('python').find_installation(pure: false)
python.extension_module('core', 'module.c', link_with: part, install: true, subdir: 'demo')
"""
HATCH_HOOK = """\
import os, subprocess, sysconfig
from hatchling.builders.hooks.plugin.interface import BuildHookInterface

class Hook(BuildHookInterface):
    def initialize(self, version, data):
        module = "demo/core" + sysconfig.get_config_var("EXT_SUFFIX")
        link = [*sysconfig.get_config_var("LDSHARED").split(), "-I" + sysconfig.get_path("include")]
        subprocess.run([*link, "module.c", "-o", module], check=True)
        data.update(pure_python=False, infer_tag=True, artifacts=[module])
"""
ABI3T = """\
#include <Python.h>
PyABIInfo_VAR(abi);
static PySlot slots[] = {PySlot_STATIC_DATA(Py_mod_abi, &abi), PySlot_END};
PyMODEXPORT_FUNC PyModExport_core(void) { return slots; }
"""


@pytest.fixture
def demo(tmp_path):
    project = empty_project(tmp_path / "demo")
    project.write("demo/__init__.py", "")
    project.write("setup.py", SETUP % "")
    calling(project, "")
    return project


def calling(project, function, top=""):
    code = f"void {function}(void); {function}();" if function else ""
    project.write("module.c", top + MODULE % {"name": "core", "code": code})


def released(project, name):
    """The wheel's name, and a member's halves."""
    project.crossdock("release")
    [path] = project.root.glob("dist/b1/*.whl")
    return path.name, halves(path, name)


def halves(wheel, name):
    parsed = lief.MachO.parse(zipfile.ZipFile(wheel).read(name))
    return [parsed.take(cpu) for cpu in [half.header.cpu_type for half in parsed]]


def floor_of(half):
    return (half.build_version.minos if half.build_version else half.version_min.version)[:2]


@pytest.mark.parametrize(
    ("platform", "settings", "floors"),
    [
        ("x64", "", ["10_9", "10_13", "10_13", "10_15", "10_15"]),
        ("universal", "min-os: 10.14", ["10_14", "10_14", "10_14", "10_15", "10_15"]),
        ("arm64", "", ["11_0"] * 5),
        ("x64", "builder: command, commands: make", ["10_15"] * 5),
    ],
)
def test_a_wheel_claims_the_oldest_macos_that_its_python_runs_on(demo, platform, settings, floors):
    with_rows(demo, ROW % (platform, settings))
    demo.replace("matrix.yaml", "defaults: {python: 3.13}", "")
    [row] = make_plan(demo.root / "matrix.yaml").rows
    assert ["_".join(name.split("_")[1:3]) for name in row.file_names] == floors


def test_setup_py_sees_a_mac_and_makes_a_signed_bundle(demo):
    demo.write("setup.py", SETUP % LOOKS_AROUND)
    calling(demo, "zlibVersion", "#include <Python.h>\n#include <sys/sysctl.h>\n")
    with_rows(demo, ROW % ("x64", ""))
    name, [module] = released(demo, "demo/core.cpython-313-darwin.so")
    assert name == "demo-1.0-cp313-cp313-macosx_10_13_x86_64.whl"
    seen = json.loads(zipfile.ZipFile(demo.root / "dist/b1" / name).read("demo/seen.json"))
    assert seen == ["darwin", "Darwin", "Darwin", "Darwin", "10.13", "x86_64"]
    assert (module.header.file_type.name, floor_of(module)) == ("BUNDLE", [10, 13])
    assert module.code_signature
    assert "/usr/lib/libz.1.dylib" in [library.name for library in module.libraries]
    [unproven] = Manifest.load(demo.root / "dist/b1").targets["row"].unproven()
    assert unproven.why_not_run == "Linux cannot run programs for macos-x64"


def test_a_universal_wheel_has_both_halves_of_the_libraries_that_it_needs(demo):
    demo.write("low.c", "void low(void) {}")
    demo.write("high.c", "void low(void); void high(void) { low(); }")
    demo.write("setup.py", SETUP % WITH_LIBRARIES)
    calling(demo, "high")
    with_rows(demo, ROW % ("universal", ""))
    name, module = released(demo, "demo/core.cpython-313-darwin.so")
    assert name == "demo-1.0-cp313-cp313-macosx_10_13_universal2.whl"
    floors = {half.header.cpu_type.name: floor_of(half) for half in module}
    assert floors == {"ARM64": [11, 0], "X86_64": [10, 13]}
    for half in module:
        assert "@loader_path/.dylibs/libhigh.dylib" in [library.name for library in half.libraries]
    assert len(halves(demo.root / "dist/b1" / name, "demo/.dylibs/liblow.dylib")) == 2


@pytest.mark.slow
def test_a_universal_wheel_is_the_same_each_time(demo):
    with_rows(demo, ROW % ("universal", "python: 3.15t"))
    demo.crossdock("release")
    demo.crossdock("release", "--no-cache", "--out", "../again")
    assert contents(demo.root / "dist/b1") == contents(demo.root.parent / "again/b1")


@pytest.mark.parametrize(
    ("function", "setup", "message"),
    [
        ("nowhere", "", "uses nowhere, which neither Python nor a library that it links defines"),
        slow("nowhere", "options = {'extra_link_args': ['-flat_namespace']}", "uses nowhere, wh"),
        slow("PyGone_X", "", "uses PyGone_X, which Python 3.13 does not have"),
        slow("", "options = {'extra_link_args': ['-framework', 'IOKit']}", "add 'sdks: SDKROOT'"),
        slow("", "open('demo/seen.json', 'w').write(platform.machine())", "seen.json differs"),
    ],
)
def test_a_fault_stops_the_build(demo, function, setup, message):
    demo.write("setup.py", SETUP % setup)
    calling(demo, function)
    with_rows(demo, ROW % ("universal" if "differs" in message else "arm64", ""))
    assert message in " ".join(demo.crossdock("release", expect=1).split())


@pytest.mark.slow
def test_a_library_that_cannot_be_found_stops_the_build(demo):
    gone = "$CC -dynamiclib part.c -o libpart.dylib -install_name /opt/libgone.dylib"
    setup = f"os.system({gone!r}); options = {{'extra_objects': ['libpart.dylib']}}"
    demo.write("part.c", "void part(void) {}")
    demo.write("setup.py", SETUP % setup)
    with_rows(demo, ROW % ("arm64", ""))
    assert "needs /opt/libgone.dylib" in demo.crossdock("release", expect=1)


@pytest.mark.slow
def test_cxx_that_the_oldest_macos_lacks_stops_the_build(demo):
    code = '#include <shared_mutex>\nextern "C" void lock() { std::shared_mutex().lock(); }\n'
    demo.write("lock.cpp", code)
    demo.write("setup.py", (SETUP % "").replace('"module.c"', '"module.c", "lock.cpp"'))
    with_rows(demo, ROW % ("x64", "python: 3.11"))
    assert "shared_mutex, which came with macOS 10.12" in demo.crossdock("release", expect=1)


@pytest.mark.slow
def test_a_framework_comes_from_the_users_sdk(demo, tmp_path):
    framework = Project(tmp_path / "MacOSX.sdk/System/Library/Frameworks/Kit.framework")
    framework.write("Headers/Kit.h", "void kit(void);")
    name = "/System/Library/Frameworks/Kit.framework/Kit"
    stub = {
        "target_info": [{"target": "arm64-macos"}],
        "install_names": [{"name": name}],
        "exported_symbols": [{"text": {"global": ["_kit"]}}],
    }
    framework.write("Kit.tbd", json.dumps({"tapi_tbd_version": 5, "main_library": stub}))
    demo.write("setup.py", SETUP % "options = {'extra_link_args': ['-framework', 'Kit']}")
    calling(demo, "kit", "#include <Kit/Kit.h>\n")
    sdk = {"SDKROOT": str(tmp_path / "MacOSX.sdk")}
    with_rows(demo, ROW % ("arm64", ""))
    assert "add 'sdks: SDKROOT'" in demo.crossdock("release", env=sdk, expect=1)
    demo.set_rows(ROW % ("arm64", "sdks: SDKROOT"))
    demo.crossdock("release", env=sdk)
    [module] = halves(*demo.root.glob("dist/*/*.whl"), "demo/core.cpython-313-darwin.so")
    assert name in [library.name for library in module.libraries]


@pytest.mark.slow
def test_scikit_build_core_makes_an_abi3t_wheel(demo):
    (demo.root / "setup.py").unlink()
    with_module(demo, "core")
    demo.write("module.c", ABI3T)
    demo.replace("CMakeLists.txt", "Development.Module", "Development.SABIModule")
    demo.replace("CMakeLists.txt", "WITH_SOABI", "WITH_SOABI USE_SABI 3.15")
    api = '[tool.scikit-build]\nwheel.py-api = "cp315.cp315t"\n[project]'
    demo.replace("pyproject.toml", "[project]", api)
    with_rows(demo, ROW % ("universal", "python: [3.15, 3.15t]"))
    name, module = released(demo, "demo/core.abi3t.so")
    assert name == "demo-1.0-cp315-abi3.abi3t-macosx_10_15_universal2.whl"
    assert [half.header.file_type.name for half in module] == ["BUNDLE"] * 2


@pytest.mark.slow
def test_meson_python_leads_a_module_to_its_library(demo):
    demo.write("pyproject.toml", PROJECT % ("meson-python", "mesonpy") + 'version = "1.0"')
    demo.write("meson.build", MESON)
    demo.write("part.c", "void part(void) {}")
    calling(demo, "part")
    with_rows(demo, ROW % ("universal", ""))
    _, module = released(demo, "demo/core.cpython-313-darwin.so")
    for half in module:
        assert "@loader_path/../.demo.mesonpy.libs" in [rpath.path for rpath in half.rpaths]


@pytest.mark.slow
def test_any_back_end_finds_the_link_command_in_sysconfig(demo):
    hook = 'version = "1.0"\n[tool.hatch.build.hooks.custom]'
    demo.write("pyproject.toml", PROJECT % ("hatchling", "hatchling.build") + hook)
    demo.write("hatch_build.py", HATCH_HOOK)
    with_rows(demo, ROW % ("arm64", "python: 3.14t"))
    name, _ = released(demo, "demo/core.cpython-314t-darwin.so")
    assert name == "demo-1.0-cp314-cp314t-macosx_11_0_arm64.whl"


@pytest.mark.slow
def test_maturin(tmp_path):
    rusty = Project.create(tmp_path / "rusty", "rusty")
    rusty.set_rows(ROW % ("arm64", ""))
    rusty.crossdock("release")
    [path] = rusty.root.glob("dist/*/*-macosx_11_0_arm64.whl")
    [name] = (name for name in zipfile.ZipFile(path).namelist() if name.endswith(".so"))
    assert halves(path, name)[0].has_symbol("_PyInit_rusty")


@pytest.mark.slow
def test_an_archive_is_fat(project):
    project.set_rows("{id: row, platform: macos-universal}")
    project.crossdock("release")
    [path] = project.root.glob("dist/*/*.tar.gz")
    tree = archive.unpack(path, project.root.parent / "unpacked")
    assert {binary.machine for binary in binaries_in(tree)} == {"ARM64+X86_64"}
    assert any(project.root.glob("dist/*/summer-*-py3-none-macosx_10_15_universal2.whl"))


@pytest.mark.slow
def test_mesons_archive_finds_its_library_anywhere(demo):
    program = "executable('tool', 'main.c', link_with: part, install: true)"
    demo.write("meson.build", "\n".join([*MESON.splitlines()[:2], program]))
    demo.write("part.c", "int part(void) { return 0; }")
    demo.write("main.c", "int part(void); int main(void) { return part(); }")
    with_rows(demo, "{id: row, platform: macos-universal, artifacts: archive}")
    demo.crossdock("release")
    [path] = demo.root.glob("dist/b1/*.tar.gz")
    tool, _ = binaries_in(archive.unpack(path, demo.root.parent / "unpacked"))
    assert ("@rpath/libpart.dylib" in tool.needed, tool.machine) == (True, "ARM64+X86_64")


@pytest.mark.slow
def test_a_library_from_debians_source_is_linked_in_with_its_licence(demo):
    demo.write("setup.py", SETUP % "options = {'libraries': ['yaml']}")
    calling(demo, "yaml_get_version_string")
    with_rows(demo, ROW % ("x64", "packages: libyaml-dev"))
    name, [module] = released(demo, "demo/core.cpython-313-darwin.so")
    assert [library.name for library in module.libraries] == ["/usr/lib/libSystem.B.dylib"]
    members = zipfile.ZipFile(demo.root / "dist/b1" / name).namelist()
    assert "demo-1.0.dist-info/licenses/bundled/libyaml-dev/copyright" in members
