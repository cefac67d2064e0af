"""Extension modules for Windows, from each back end. Those for x64 run under Wine."""

import json
import zipfile

import pytest
from tests.support.modules import MODULE, PROJECT, empty_project, with_module, with_rows
from tests.support.projects import Project, slow

from crossdock.formats.binary import read
from crossdock.hardware.architectures import ARCHES
from crossdock.python import dlls
from crossdock.python.spec import PYTHONS
from crossdock.toolchains.mingw import import_library

ROW = "{id: row, platform: windows-%s, artifacts: wheel, python: %s, smoke: {%s}}"
FACTS = """cpus: wine, wheel: 'python -c "import demo.core as c; print(c.facts(str(27)))"',
  expect: "('3.00 2.00', 'a b', 0, 256, 1, None)" """.replace("\n", "")
SETUP = """\
from setuptools import Extension, setup
setup(name="demo", version="1.0", packages=["demo"], ext_modules=[Extension("demo.core", %s)], %s)
"""
MESON = """\
project('demo', 'c', version: '1.0')
python = import('python').find_installation(pure: false)
python.extension_module('core', 'module.c', install: true, subdir: 'demo', %s)
python.install_sources('demo/__init__.py', subdir: 'demo')
"""
HATCH_HOOK = """\
import shlex, subprocess, sysconfig
from hatchling.builders.hooks.plugin.interface import BuildHookInterface

class Hook(BuildHookInterface):
    def initialize(self, version, data):
        module = "demo/core" + %s
        link = shlex.split(sysconfig.get_config_var("LDSHARED"))
        flags = ["-I" + sysconfig.get_path("include"), %s]
        subprocess.run([*link, *flags, "module.c", "-o", module], check=True)
        data.update(pure_python=False, infer_tag=True, artifacts=[module])
"""
CXX = """\
#include <cmath>
#include <sstream>
#include <stdexcept>
#include <Python.h>
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "core"};
PyMODINIT_FUNC PyInit_core() {
    std::ostringstream text;
    try {
        text << std::cbrt(std::stold("27")) << ' ' << std::to_string(0.5L);
        throw std::runtime_error(text.str());
    } catch (const std::exception &error) {
        if (error.what() != std::string("3 0.500000"))
            return PyErr_Format(PyExc_ValueError, "got %s", error.what());
    }
    return PyModuleDef_Init(&definition);
}
"""
ABI3T = """\
#include <Python.h>
PyABIInfo_VAR(abi);
static PySlot slots[] = {PySlot_STATIC_DATA(Py_mod_abi, &abi), PySlot_END};
PyMODEXPORT_FUNC PyModExport_core(void) { return PyErr_Occurred() ? NULL : slots; }
"""
PART = "__declspec(dllexport) int part(void) { return 1; }"
WITH_A_DLL = "add_library(part SHARED part.c)\ntarget_link_libraries(core PRIVATE part)\n"


@pytest.fixture
def demo(tmp_path):
    project = empty_project(tmp_path / "demo")
    project.write("demo/__init__.py", "")
    project.write("module.c", MODULE % {"name": "core", "code": ""})
    return project


def shipped(project, tmp_path):
    """The wheel's name, and its binaries by their names in it."""
    [path] = project.root.glob("dist/b?/*.whl")
    zipfile.ZipFile(path).extractall(folder := tmp_path / "shipped")
    found = {str(file.relative_to(folder)): read(file) for file in folder.rglob("*.[pd][yl][dl]")}
    return path.name, found


def beyond_windows(binary):
    own = ("api-ms-win-crt-", "kernel32", "ws2_32", "shlwapi")
    return [name for name in binary.needed if not name.lower().startswith(own)]


def with_hatch(project, suffix='sysconfig.get_config_var("EXT_SUFFIX")', flags=""):
    hook = "[tool.hatch.build.targets.wheel.hooks.custom]\n"
    project.write("pyproject.toml", PROJECT % ("hatchling", "hatchling.build") + hook)
    project.write("hatch_build.py", HATCH_HOOK % (suffix, flags))


@pytest.mark.parametrize(
    ("arch", "python", "tag", "machine"),
    [
        ("x64", "3.13", "cp313-win_amd64", "AMD64"),
        slow("x64", "3.14t", "cp314t-win_amd64", "AMD64"),
        slow("x64", "3.10", "cp310-win_amd64", "AMD64"),
        slow("x86", "3.15", "cp315-win32", "x86"),
        slow("arm64", "3.14t", "cp314t-win_arm64", "ARM64"),
    ],
)
def test_a_setup_py_that_was_written_for_msvc_works(tmp_path, arch, python, tag, machine):
    demo = Project.create(tmp_path / "demo", "windows_module")
    demo.write("LICENSE", "MIT")
    with_rows(demo, ROW % (arch, f"'{python}'", FACTS if arch == "x64" else ""))
    assert ("ran on wine" in demo.crossdock("release")) == (arch == "x64")
    name, binaries = shipped(demo, tmp_path)
    assert name.endswith(f"-{tag}.whl")
    assert beyond_windows(binaries[f"demo/core.{tag}.pyd"]) == [
        f"python{python.replace('.', '')}.dll"
    ]
    assert "a title".encode("utf-16-le") in binaries[f"demo/core.{tag}.pyd"].path.read_bytes()
    pointer = 4 if arch == "x86" else 8
    seen = ["win32", "nt", "Windows", machine, "msvc", 10, pointer, 4, True, pointer == 8]
    assert json.loads((tmp_path / "shipped/demo/seen.json").read_text()) == seen


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("void PyGone_X(void); PyGone_X();", "undefined symbol: PyGone_X"),
        slow("void PyOS_AfterFork_Child(void); PyOS_AfterFork_Child();", "symbol: PyOS_AfterFork"),
        slow("*(volatile int *)0 = 1;", "importing the wheel"),
        slow('if (!PyImport_ImportModule("undeclared")) return NULL;', "named 'undeclared'"),
    ],
)
def test_a_broken_module_is_stopped(demo, code, cause):
    demo.write("setup.py", SETUP % ('["module.c"]', ""))
    demo.write("module.c", MODULE % {"name": "core", "code": code})
    with_rows(demo, ROW % ("x64", "3.13", "cpus: wine"))
    assert cause in demo.crossdock("release", expect=1)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("suffix", "flags", "cause"),
    [
        ('".cp313-win_arm64.pyd"', "", "has the suffix of another Python"),
        ('".so"', "", "its name has to end in .cp315-win_arm64.pyd"),
        ('".pyd"', '"-DPy_GIL_DISABLED", "-DPy_NO_LINK_LIB", "other.lib"', "DLL of another Python"),
        (
            '".pyd"',
            '"-DPy_NO_LINK_LIB", "gone.lib"',
            "imports gone.dll, which is not in",
        ),
        ('".pyd"', '"-DPy_NO_LINK_LIB", "newer.lib"', "uses PyGone_X, which Python 3.15 does not"),
    ],
)
def test_the_audit_stops_what_only_an_import_would_show(demo, suffix, flags, cause):
    for name, dll in {"other": "python314", "gone": "gone", "newer": "python315"}.items():
        definition = f"LIBRARY {dll}.dll\nEXPORTS\nPyModuleDef_Init\nPyGone_X\n"
        import_library.write(ARCHES["arm64"], definition, demo.root / f"{name}.lib")
    if "newer" in flags:
        demo.write("module.c", MODULE % {"name": "core", "code": "int PyGone_X(); PyGone_X();"})
    with_hatch(demo, suffix, flags)
    with_rows(demo, ROW % ("arm64", "3.15", ""))
    assert cause in demo.crossdock("build", expect=1)


@pytest.mark.slow
def test_any_back_end_can_compile_one_and_a_wider_long_double_is_named(demo):
    with_hatch(demo)
    with_rows(demo, ROW % ("x64", "3.13", "cpus: wine"))
    assert "ran on wine" in demo.crossdock("release")
    with_hatch(demo, flags='"-mlong-double-80"')
    assert "long double has 64 bits in Python for Windows" in demo.crossdock("build", expect=1)


@pytest.mark.slow
@pytest.mark.parametrize("arch", ["x64", "x86", "arm64"])
def test_cxx_has_msvcs_long_double_and_needs_no_runtime_dll(demo, tmp_path, arch):
    demo.write("module.cpp", CXX)
    demo.write("setup.py", SETUP % ('["module.cpp"], extra_compile_args=["/std:c++17"]', ""))
    with_rows(demo, ROW % (arch, "3.13", "cpus: wine" * (arch == "x64")))
    assert ("ran on wine" in demo.crossdock("release")) == (arch == "x64")
    [module] = shipped(demo, tmp_path)[1].values()
    assert beyond_windows(module) == ["python313.dll"]


@pytest.mark.slow
@pytest.mark.parametrize("backend", ["setuptools", "scikit-build-core", "meson-python"])
def test_a_stable_abi_module_imports_python3_dll(demo, tmp_path, backend):
    if backend == "setuptools":
        module = (
            '["module.c"], py_limited_api=True, define_macros=[("Py_LIMITED_API", "0x30d0000")]'
        )
        demo.write(
            "setup.py", SETUP % (module, 'options={"bdist_wheel": {"py_limited_api": "cp313"}}')
        )
    elif backend == "meson-python":
        table = "[tool.meson-python]\nlimited-api = true\n"
        demo.write("pyproject.toml", PROJECT % (backend, "mesonpy") + table)
        demo.write("meson.build", MESON % "limited_api: '3.13'")
    else:
        with_stable_cmake(demo, "3.13", "cp313")
    with_rows(demo, ROW % ("x64", "[3.13, 3.14]", "cpus: wine"))
    demo.crossdock("release")
    name, binaries = shipped(demo, tmp_path)
    assert name == "demo-1.0-cp313-abi3-win_amd64.whl"
    assert beyond_windows(binaries["demo/core.pyd"]) == ["python3.dll"]
    checks = demo.manifest()["targets"]["row"]["checks"]
    assert {check["python"] for check in checks if check["loaded"]} == {"3.13", "3.14"}


def with_stable_cmake(project, version, api):
    with_module(project, "core")
    project.replace("CMakeLists.txt", "Development.Module", "Development.SABIModule")
    project.replace("CMakeLists.txt", "WITH_SOABI", f"WITH_SOABI USE_SABI {version}")
    table = f'[tool.scikit-build]\nwheel.py-api = "{api}"\n[project]'
    project.replace("pyproject.toml", "[project]", table)


@pytest.mark.slow
def test_an_abi3t_module_imports_python3t_dll(demo, tmp_path):
    with_stable_cmake(demo, "3.15", "cp315.cp315t")
    demo.write("module.c", ABI3T)
    with_rows(demo, ROW % ("x86", "[3.15, 3.15t]", ""))
    demo.crossdock("build")
    name, binaries = shipped(demo, tmp_path)
    assert name == "demo-1.0-cp315-abi3.abi3t-win32.whl"
    assert beyond_windows(binaries["demo/core.pyd"]) == ["python3t.dll"]


@pytest.mark.slow
def test_meson_builds_with_no_interpreter_or_emulator(demo, tmp_path):
    demo.write("pyproject.toml", PROJECT % ("meson-python", "mesonpy"))
    demo.write("meson.build", MESON % "")
    with_rows(demo, ROW % ("arm64", "3.15t", ""))
    demo.crossdock("build")
    module = shipped(demo, tmp_path)[1]["demo/core.cp315t-win_arm64.pyd"]
    assert (module.machine, beyond_windows(module)) == ("ARM64", ["python315t.dll"])


@pytest.mark.slow
def test_a_dll_of_the_build_is_bundled_the_same_way_each_time(demo, tmp_path):
    with_module(demo, "core", "int part(void); if (!part()) return NULL;", WITH_A_DLL)
    demo.write("part.c", PART)
    with_rows(demo, ROW % ("x64", "3.13", "cpus: wine"))
    assert "ran on wine" in demo.crossdock("release")
    name, binaries = shipped(demo, tmp_path)
    [dll] = (path for path in binaries if path.endswith(".dll"))
    assert dll.startswith("demo.libs/libpart-")
    first = (demo.root / "dist/b1" / name).read_bytes()
    demo.crossdock("build", "--no-cache")
    assert (demo.root / "dist/b1" / name).read_bytes() == first


@pytest.mark.slow
def test_the_names_of_a_version_with_no_package_are_derived_well(monkeypatch):
    true = dlls.exports(PYTHONS["3.14"])
    monkeypatch.setattr(dlls, "_nearest", lambda python: PYTHONS["3.13"])
    derived = dlls.exports.__wrapped__(PYTHONS["3.14"])
    differing = {name for name, _ in true.items() ^ derived.items()}
    # 3.13 declared this one too, without exporting it.
    assert {name for name in differing if not name.startswith(("_", "PyInit_"))} == {
        "PyOS_CheckStack"
    }


@pytest.mark.slow
def test_a_build_step_that_imports_the_module_runs_under_wine(demo, tmp_path):
    step = "import core; open('stub.txt', 'w').write(core.__name__)"
    demo.write("stubs.py", f"import os, sys; sys.path.append(os.getcwd()); {step}")
    command = "${Python_EXECUTABLE} ${PROJECT_SOURCE_DIR}/stubs.py"
    more = f"add_custom_command(TARGET core POST_BUILD COMMAND {command})\n"
    with_module(
        demo, "core", "", more + "install(FILES ${PROJECT_BINARY_DIR}/stub.txt DESTINATION demo)"
    )
    demo.replace("CMakeLists.txt", "COMPONENTS", "COMPONENTS Interpreter")
    with_rows(demo, ROW % ("x64", "3.13", ""))
    demo.crossdock("build")
    shipped(demo, tmp_path)
    assert (tmp_path / "shipped/demo/stub.txt").read_text() == "core"


@pytest.mark.slow
def test_libffi_is_compiled_for_the_modules_abi(demo):
    code = """ffi_cif cif; ffi_type *types[] = {&ffi_type_double}; double x = 9, y = 0;
        void *p = &x;
        ffi_prep_cif(&cif, FFI_DEFAULT_ABI, 1, &ffi_type_double, types);
        ffi_call(&cif, FFI_FN(sqrt), &y, &p);
        if (y != 3) return PyErr_Format(PyExc_ValueError, "a wrong root");"""
    demo.write("module.c", "#include <ffi.h>\n" + MODULE % {"name": "core", "code": code})
    demo.write("setup.py", SETUP % ('["module.c"], libraries=["ffi"]', ""))
    with_rows(demo, ROW % ("x64", "3.13, packages: libffi-dev", "cpus: wine"))
    assert "ran on wine" in demo.crossdock("release")
