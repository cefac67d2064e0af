"""Wheels from scikit-build-core, and from the same compile the archive's contents."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from crossdock.build.backends import cmake_folder, pep517
from crossdock.build.job import Built, Job
from crossdock.build.rows import RowPlan
from crossdock.fetch import packaged
from crossdock.support import process
from crossdock.support.errors import AuditError


def refusals(plan: RowPlan, source: Path) -> Iterator[tuple[str, str]]:
    return pep517.refusals(plan, source)


def build(job: Job) -> Built:
    folder = job.tree / "build"
    built, output = pep517.call_hooks(job, _settings(job, folder))
    cmake_folder.refuse_unread_defines(job, folder, output)
    if job.python and (folder / "build.ninja").exists():
        _refuse_other_headers(folder, job.python.headers)
    installed = cmake_folder.install(job, folder) if "archive" in job.build.kinds else None
    cmake_folder.test(job, folder)
    tools = {**packaged.versions("cmake", "ninja"), **built.tools}
    prefix = cmake_folder.configured_prefix(folder)
    return replace(built, installed=installed, prefix=prefix, tools=tools)


def _settings(job: Job, build_folder: Path) -> dict[str, str]:
    hints = ("Python_ROOT_DIR", "Python3_ROOT_DIR")
    defines = (dict.fromkeys(hints, str(job.python.prefix)) if job.python else {}) | job.defines
    settings = {f"cmake.define.{name}": value for name, value in defines.items()}
    # The setting is a format string.
    settings["build-dir"] = str(build_folder).replace("{", "{{").replace("}", "}}")
    if build_type := settings.pop("cmake.define.CMAKE_BUILD_TYPE", None):
        settings["cmake.build-type"] = build_type
    if job.row.components.wheel:
        settings["install.components"] = ";".join(job.row.components.wheel)
    return settings


def _refuse_other_headers(build_folder: Path, headers: Path) -> None:
    """Ninja knows every header that each object read."""
    read = process.query([packaged.ninja(), "-C", build_folder, "-t", "deps"]).splitlines()
    for name in {line.strip() for line in read if line.endswith(("/Python.h", "/pyconfig.h"))}:
        path = (build_folder / name).resolve()
        if (path.parent / "patchlevel.h").exists() and path.parent != headers.resolve():
            raise AuditError(
                f"the build read {path}, not the target's headers; "
                "find Python with find_package(Python COMPONENTS Development.Module)"
            )
