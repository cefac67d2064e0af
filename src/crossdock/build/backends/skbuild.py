"""Wheels from scikit-build-core, and from the same compile the archive's contents."""

from pathlib import Path

from crossdock.build.backends.backend import Backend, installed_versions
from crossdock.build.backends.cmake_folder import CMakeFolder, cmake_folder
from crossdock.build.job import Built, Job
from crossdock.fetch import packaged
from crossdock.formats import wheel
from crossdock.python import sources as pythons
from crossdock.python.posing import write_cross_python
from crossdock.support import activity, process
from crossdock.support.errors import AuditError, CrossdockError


def build(job: Job) -> Built:
    row = job.plan.row
    wheels: list[Path] = []
    used: list[Path] = []
    for version in job.plan.pythons:
        # An abi3 or py3-none wheel serves the later Pythons too.
        if not any(wheel.serves(made.name, version) for made in wheels):
            made, folder, python = _build_for(job, version)
            wheels.append(made)
            used.append(python)
    tools = packaged.versions("cmake", "ninja") | installed_versions(*used)
    shares_compile = job.plan.archive and row.components.archive
    installed = folder.install(row.components.archive) if shares_compile else None
    return Built(wheels=tuple(wheels), installed=installed, tools=tools)


def _build_for(job: Job, version: str) -> tuple[Path, CMakeFolder, Path]:
    plan, name, base, headers = job.plan, "skbuild", None, None
    assert plan.project
    if plan.project.has_extensions:
        if plan.platform.family != "linux":
            raise CrossdockError(
                f"extension modules for {plan.platform.name} need its own Python; "
                "use cibuildwheel for them, or load a plain library through ctypes"
            )
        name, headers = f"skbuild-{version}", pythons.headers(plan.platform, version)
        base = pythons.host_interpreter(version)
        job = write_cross_python(job, version, headers)
    settings = _settings(job, job.tree / name)
    python = Backend(job, "wheel", settings, base).environment()
    with cmake_folder(job, name, python, headers) as folder:
        activity.step(f"compiling for Python {version}" if headers else "compiling")
        made = Backend(job, "wheel", settings, base, folder.output).build(python, f"{name}-wheel")
    if headers and (folder.path / "build.ninja").exists():
        _refuse_other_headers(folder.path, headers)
    folder.test()
    return made, folder, python


def _settings(job: Job, build_folder: Path) -> dict[str, str]:
    row = job.plan.row
    settings = {f"cmake.define.{name}": value for name, value in job.defines.items()}
    # The setting is a format string.
    settings["build-dir"] = str(build_folder).replace("{", "{{").replace("}", "}}")
    if build_type := settings.pop("cmake.define.CMAKE_BUILD_TYPE", None):
        settings["cmake.build-type"] = build_type
    if row.components.wheel:
        settings["install.components"] = ";".join(row.components.wheel)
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
