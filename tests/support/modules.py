"""A scikit-build-core project with one extension module, to be varied by a test."""

from tests.support.projects import Project

MODULE = """\
#include <Python.h>
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "%(name)s"};
PyMODINIT_FUNC PyInit_%(name)s(void) { %(code)s return PyModuleDef_Init(&definition); }
"""
CMAKE = "cmake_minimum_required(VERSION 3.26)\nproject(demo C)\n"
PROJECT = """\
[build-system]
requires = ["%s"]
build-backend = "%s"
[project]
name = "demo"
version = "1.0"
"""
PYPROJECT = PROJECT % ("scikit-build-core", "scikit_build_core.build")
MATRIX = "name: demo\ndefaults: {python: 3.13}\ngroups:\n  - name: All\n    targets:\n"


def empty_project(root):
    project = Project(root)
    project.write("LICENSE", "MIT")
    project.git("init", "--initial-branch=main")
    return project


def with_module(project, name, code="", more_cmake=""):
    project.write("pyproject.toml", PYPROJECT)
    project.write("demo/__init__.py", "")
    project.write("module.c", MODULE % {"name": name, "code": code})
    project.write(
        "CMakeLists.txt",
        f"{CMAKE}find_package(Python REQUIRED COMPONENTS Development.Module)\n"
        f"python_add_library({name} MODULE WITH_SOABI module.c)\n"
        f"install(TARGETS {name} DESTINATION demo)\n{more_cmake}\n",
    )


def with_rows(project, *rows):
    project.write("matrix.yaml", MATRIX)
    project.set_rows(*rows)
    project.commit()
