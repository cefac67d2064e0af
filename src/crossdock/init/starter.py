"""The text of each file that `init` writes."""

import json
import os
import textwrap

import yaml
from packaging.version import Version

from crossdock.build import sdks
from crossdock.fetch.known_packages import OPENMP
from crossdock.init.survey import Survey
from crossdock.python import sources as pythons
from crossdock.python.spec import DEFAULT
from crossdock.source.project import Project
from crossdock.support.errors import InputError
from crossdock.systems import PLATFORMS

_LINUX_ROWS = (("x64", "x86-64"), ("arm64", "arm64"), ("riscv64", "riscv64"))


def noxfile(requirement: str) -> str:
    return f"""\
# /// script
# dependencies = ["nox", {json.dumps(requirement)}]
# ///
from crossdock import sessions

sessions.register("matrix.yaml")
"""


def matrix(project: Survey, requirement: str) -> str:
    defaults = _python_defaults(project) if project.python else _cmake_defaults(project)
    if project.python and project.python.is_pure:
        groups = _source_group("any", "Wheel and source distribution", "[wheel, sdist]")
    else:
        groups = _binary_groups(project)
        groups += (
            "\n" + _source_group("sdist", "Source distribution", "sdist") if project.python else ""
        )
    return f"""\
# `crossdock plan` checks this file, and `crossdock release` builds and runs every row.
name: {_scalar(project.name)}

ci:  # after a change here, run `crossdock workflow`
  crossdock: {json.dumps(requirement)}

defaults:
{textwrap.indent(defaults, "  ")}
groups:
{groups}"""


def _binary_groups(project: Survey) -> str:
    return f"""\
  - name: Linux
    targets:
{"".join(_linux_row(project, arch, label) for arch, label in _LINUX_ROWS)}
  - name: Android
    targets:
      - id: android-arm64
        label: Android arm64
        platform: android-arm64
{textwrap.indent(_android_settings(project), " " * 8)}"""


def _source_group(row: str, label: str, artifacts: str) -> str:
    return f"""\
  - name: Source
    targets:
      - {{id: {row}, label: {label}, platform: any, artifacts: {artifacts}}}
"""


def _linux_row(project: Survey, arch: str, label: str) -> str:
    row = f"id: linux-{arch}, label: Linux {label}, platform: linux-{arch}"
    if project.python and (version := _python(project.python)) not in _pythons(arch):
        row += f", disabled: there is no Python {version} to run it in"
    return f"      - {{{row}}}\n"


def _pythons(arch: str) -> list[str]:
    return [str(p) for p in pythons.available(PLATFORMS[f"linux-{arch}"]) if not p.threading]


def _python(project: Project) -> str:
    """The one that every row has, if the project takes it; else the newest that it takes."""
    for version in (str(DEFAULT), *sorted(_pythons("x64"), key=Version, reverse=True)):
        if project.supports(version):
            return version
    raise InputError(
        f"the project requires Python {project.requires_python}, "
        f"and crossdock can get only {', '.join(_pythons('x64'))}"
    )


def _python_defaults(project: Survey) -> str:
    assert project.python
    text = "artifacts: wheel\n"
    if project.builder != "cmake":
        text += "# Only scikit-build-core projects cross-build; others need containers.\n"
        text += f"builder: {project.builder}\n"
    choices = ", ".join(filter(project.python.supports, _pythons("x64")))
    text += f"python: [{_python(project.python)}]  # x64 and arm64 rows can have {choices}\n"
    if project.defines:
        pairs = ", ".join(f"{name}: {_value(value)}" for name, value in project.defines.items())
        text += f"defines: {{{pairs}}}  # from [tool.cibuildwheel]\n"
    if project.defines_left_out:
        text += f"# Not taken from [tool.cibuildwheel]: {', '.join(project.defines_left_out)}\n"
    return text + _packages(project) + _smoke(project)


def _smoke(project: Survey) -> str:
    if not (tests := project.tests):
        return (
            "# Every native module is loaded on an old and a new CPU. To run tests there too:\n"
            "# smoke: {requires: pytest, wheel: 'pytest {project}/tests'}\n"
        )
    smoke = yaml.safe_dump(tests.smoke, sort_keys=False, width=1000, default_flow_style=None)
    text = f"smoke:  # from [tool.cibuildwheel]\n{textwrap.indent(smoke, '  ')}  timeout: 3600\n"
    if not tests.obstacle:
        return text
    heading = "Every native module is loaded on an old and a new CPU. These tests are off, because"
    return textwrap.indent(f"{heading}\n{tests.obstacle}.\n{text}", "# ", lambda _: True)


def _packages(project: Survey) -> str:
    text = ""
    if project.packages:
        text += f"packages: [{', '.join(project.packages)}]  # what CMake requires, from Debian\n"
    if project.may_use_openmp:
        text += f"# It has no OpenMP unless `packages` names {OPENMP}, which needs a newer glibc.\n"
    return text


def _cmake_defaults(project: Survey) -> str:
    ctest = "ctest: true  # under emulation, on each platform's oldest CPU\n" * project.has_ctest
    return f"""\
artifacts: archive  # what the install() rules install
{_packages(project)}{ctest}\
# Name a command to run on an old and a new CPU. What nothing ran is not published.
# smoke: {{archive: bin/NAME --version}}
"""


def _android_settings(project: Survey) -> str:
    if project.python and (project.python.has_extensions or project.builder == "cibuildwheel"):
        variable, sdk = PLATFORMS["android-arm64"].sdk, "the Android SDK with its NDK"
        text = "builder: cibuildwheel\nsmoke: {wheel: [], requires: [], allow-not-run: true}\n"
    else:
        variable, sdk, text = sdks.NDK, "the Android NDK", "toolchain: ndk\n"
    if project.packages:
        text += "packages: []\n"
    if project.python and Version(_python(project.python)) < Version("3.13"):
        text += "disabled: Android needs Python 3.13 or later\n"
    elif not os.environ.get(variable):
        text += f"disabled: install {sdk}, set {variable} to its folder, and delete this line\n"
    return text


def _value(text: str) -> str:
    return text if text.isalnum() and text.lower() != "null" else json.dumps(text)


def _scalar(text: str) -> str:
    return yaml.safe_dump(text).partition("\n")[0]
