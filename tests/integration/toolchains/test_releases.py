"""What the toolchain owes to a whole project, from its build to its shipped files."""

import zipfile

import pytest
from tests.support.conformance import SOURCES, Bench, gcc_answers, parsed
from tests.support.projects import Project

PROGRAM = '#include <iostream>\nint main() { std::cout << "alone"; }\n'
PLUGIN = "#include <string>\nstd::string word() { return std::to_string(1); }\n"
LONE_MODULE = """\
cmake_minimum_required(VERSION 3.21)
project(crossing CXX)
find_package(Python REQUIRED COMPONENTS Development.Module)
python_add_library(first MODULE WITH_SOABI module.cpp ../cxx/library.cpp)
target_compile_definitions(first PRIVATE NAME="first" INIT=PyInit_first)
install(TARGETS first DESTINATION crossing)
"""
MATRIX = "name: demo\ngroups:\n  - name: All\n    targets:\n"


def names_in(project, pattern):
    with zipfile.ZipFile(next((project.root / "dist").glob(pattern))) as archive:
        return [name for name in archive.namelist() if not name.endswith("/")]


def wheel_project(root, command, expected):
    project = Project.create(root, "conformance", history=False)
    smoke = f"{{wheel: {command}, cpus: x86-64, expect: {expected}}}"
    settings = f"source: wheel, artifacts: wheel, python: 3.13, smoke: {smoke}"
    row = f"{{id: x64, platform: linux-x64, {settings}}}"
    project.write("matrix.yaml", f"{MATRIX}      - {row}\n")
    project.git("init", "--initial-branch=main")
    return project


def test_two_modules_and_a_program_share_the_wheel_s_library(tmp_path):
    answers = gcc_answers(Bench.cxx_probes)
    lines = [f"{name}={answer}" for name, answer in answers.items()]
    project = wheel_project(tmp_path / "p", "python -m crossing", lines)
    project.commit()
    project.crossdock("release")
    with zipfile.ZipFile(next((project.root / "dist").glob("b1/*.whl"))) as wheel:
        at_build = parsed(wheel.read("crossing/at-build.txt").decode())
    assert at_build == {name: answer for name, answer in answers.items() if "." in name}
    assert len([name for name in names_in(project, "b1/*.whl") if "libc++_shared" in name]) == 1


def test_a_lone_module_carries_its_own_runtime(tmp_path):
    project = wheel_project(tmp_path / "p", "python -m crossing", ["library.own_exception=1"])
    project.write("wheel/CMakeLists.txt", LONE_MODULE)
    project.write("wheel/crossing/__main__.py", "from . import first\nfirst.probe(first.own())\n")
    project.commit()
    project.crossdock("release")
    [binary] = [name for name in names_in(project, "b1/*.whl") if name.endswith(".so")]
    assert binary.startswith("crossing/first.")


@pytest.mark.slow
def test_the_runtime_is_a_dll_only_once_binaries_can_meet(tmp_path):
    project = Project.create(tmp_path / "p", SOURCES / "sub_builds")
    smoke = "{archive: bin/alone, cpus: wine}"
    row = f"{{id: win, platform: windows-x64, artifacts: archive, smoke: {smoke}}}"
    project.write("matrix.yaml", f"{MATRIX}      - {row}\n")
    project.write("main.cpp", PROGRAM)
    project.write("plugin.cpp", PLUGIN)
    lone = "project(demo CXX)\nadd_executable(alone main.cpp)\ninstall(TARGETS alone)\n"
    project.write("CMakeLists.txt", f"cmake_minimum_required(VERSION 3.5)\n{lone}")
    project.commit()
    project.crossdock("release")
    assert names_in(project, "b2/*.zip") == ["LICENSE", "bin/alone.exe"]

    plugin = "add_library(plugin MODULE plugin.cpp)\ninstall(TARGETS plugin DESTINATION bin)\n"
    project.replace("CMakeLists.txt", lone, lone + plugin)
    project.commit()
    project.crossdock("release")
    assert {"bin/libc++-22.dll", "licenses/libc++/copyright"} < {*names_in(project, "b3/*.zip")}


def test_a_sub_build_for_the_build_machine_gets_no_cross_settings(tmp_path):
    project = Project.create(tmp_path / "p", SOURCES / "sub_builds")
    project.crossdock("release")
    [check] = project.manifest()["targets"]["arm"]["checks"]
    assert (check["cpu"], check["how"]) == ("cortex-a53", "emulated")
