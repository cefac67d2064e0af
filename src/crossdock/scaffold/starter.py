"""The text of each file that `init` writes."""

import json
import os
import textwrap

import yaml

from crossdock.scaffold.survey import Survey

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
    rows = [
        f"      - {{id: linux-{arch}, label: Linux {label}, platform: linux-{arch}}}\n"
        for arch, label in _LINUX_ROWS
    ]
    defaults = _python_defaults(project) if project.is_python else _cmake_defaults(project)
    text = f"""\
# `crossdock plan` checks this file, and `crossdock release` builds and runs every row.
name: {_scalar(project.name)}

ci:  # after a change here, run `crossdock workflow`
  crossdock: {json.dumps(requirement)}

defaults:
{textwrap.indent(defaults, "  ")}
groups:
  - name: Linux
    targets:
{"".join(rows)}
  - name: Android
    targets:
      - id: android-arm64
        label: Android arm64
        platform: android-arm64
{textwrap.indent(_android_settings(project), " " * 8)}"""
    if project.is_python:
        text += """
  - name: Source
    targets:
      - {id: sdist, label: Source distribution, platform: any, artifacts: sdist}
"""
    return text


def _python_defaults(project: Survey) -> str:
    text = "artifacts: wheel\n"
    if project.builder != "cmake":
        text += "# Only scikit-build-core projects cross-build; others need containers.\n"
        text += f"builder: {project.builder}\n"
    text += "python: [3.13]  # x64 and arm64 rows can have 3.10 to 3.14\n"
    if not project.smoke:
        return text + (
            "# Every native module is loaded on an old and a new CPU. To run tests there too:\n"
            "# smoke: {requires: pytest, wheel: 'pytest {project}/tests'}\n"
        )
    smoke = yaml.safe_dump(project.smoke, sort_keys=False, width=1000, default_flow_style=None)
    return (
        f"{text}smoke:  # from [tool.cibuildwheel]\n{textwrap.indent(smoke, '  ')}  timeout: 3600\n"
    )


def _cmake_defaults(project: Survey) -> str:
    ctest = "ctest: true  # under emulation, on each platform's oldest CPU\n" * project.has_ctest
    return f"""\
artifacts: archive  # what the install() rules install
{ctest}# Name a command to run on an old and a new CPU. What nothing ran is not published.
# smoke: {{archive: bin/NAME --version}}
"""


def _android_settings(project: Survey) -> str:
    if project.needs_python_headers or project.builder == "cibuildwheel":
        variable, sdk = "ANDROID_HOME", "the Android SDK with its NDK"
        text = "builder: cibuildwheel\nsmoke: {wheel: [], requires: [], allow-not-run: true}\n"
    else:
        variable, sdk, text = "ANDROID_NDK_ROOT", "the Android NDK", "toolchain: ndk\n"
    if not os.environ.get(variable):
        text += f"disabled: install {sdk}, set {variable} to its folder, and delete this line\n"
    return text


def _scalar(text: str) -> str:
    return yaml.safe_dump(text).partition("\n")[0]
