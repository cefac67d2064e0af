"""Wheels from cibuildwheel: for projects that need its images, and for other Pythons than ours."""

import shlex
import shutil
import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

lazy from cibuildwheel.typing import PLATFORMS
lazy from cibuildwheel.util.resources import read_python_configs

from crossdock.build.job import Built, Job
from crossdock.build.rows import RowPlan
from crossdock.fetch import packaged
from crossdock.python.spec import PythonSpec
from crossdock.support import activity, process
from crossdock.support.environment import NETWORK
from crossdock.support.errors import ToolError
from crossdock.systems import host_platform
from crossdock.systems.base import System
lazy from crossdock.formats import wheel

# What a container engine or a vendor's tools need. None of it enters a container.
_INHERITED = (
    *(*NETWORK, "DOCKER_HOST", "CONTAINERS_CONF", "CONTAINERS_STORAGE_CONF", "JAVA_HOME"),
    *("LOCALAPPDATA", "PROGRAM*", "COMMONPROGRAM*", "SYSTEMDRIVE", "WINDIR"),
    "CI",  # without it, cibuildwheel installs no Python on a Mac
)
_OUR_BUILDS_ONLY = ("HOME", "TMPDIR")


def refusals(plan: RowPlan, source: Path) -> Iterator[tuple[str, str]]:
    if plan.archive:
        yield "builder", "cibuildwheel makes no archive; set 'artifacts: wheel'"
    for setting in ("before-build", "repair-wheel", "config-settings"):
        if getattr(plan.row, setting.replace("-", "_")):
            yield setting, f"cibuildwheel has its own settings; clear '{setting}' for this row"
    for python in plan.pythons if plan.wheels else ():
        if not _known().issuperset(identifiers(plan.system, python)):
            yield "python", f"cibuildwheel has no Python {python} for {plan.system.name}; remove it"


def obstacle(system: System) -> str | None:
    """Why it cannot build for the system on this machine."""
    if host_platform().hosts_cibuildwheel_for(system):
        return None
    name = system.cibuildwheel_host.replace("Darwin", "macOS")
    return f"cibuildwheel builds {system.name} only on {name}"


def platform_identifier(system: System) -> str:
    """cibuildwheel's name for it, which is the wheel's tag without a version."""
    tag = wheel.bare_tag(replace(system, baseline=None).wheel_tag)
    return tag.replace("pyemscripten", "pyodide")


def identifiers(system: System, python: PythonSpec) -> list[str]:
    """cibuildwheel's names for the wheels of one Python."""
    name = python.tag + python.threading
    return [f"{name}-{platform_identifier(variant)}" for variant in system.wheel_variants]


@cache
def _known() -> set[str]:
    return {entry["identifier"] for name in PLATFORMS for entry in read_python_configs(name)}


def build(job: Job) -> Built:
    output = job.tree / "cibuildwheel"
    for python in job.build.chosen or job.build.pythons:
        env = _environment(job, python)
        for number, identifier in enumerate(identifiers(job.system, python)):
            folder = output / str(number)
            folder.mkdir(parents=True, exist_ok=True)
            if not any(wheel.serves(path.name, str(python)) for path in folder.iterdir()):
                activity.step(f"running cibuildwheel for {identifier}")
                options: process.Command = ["--only", identifier, "--output-dir", folder]
                command = [sys.executable, "-P", "-m", "cibuildwheel", *options, job.source]
                process.run(command, cwd=job.root, env=env, inherit=_INHERITED, what="cibuildwheel")
    wheels = sorted(output.glob("*/*.whl"), key=lambda path: path.name)
    return Built(wheels=tuple(wheels), tools=packaged.versions("cibuildwheel"))


def _environment(job: Job, python: PythonSpec) -> dict[str, str]:
    row, system = job.row, job.system
    env = {name: value for name, value in job.env.items() if name not in _OUR_BUILDS_ONLY}
    # The smoke tests run the wheel, on more CPUs. Where they cannot, the project's own tests stay.
    if system.sdk or (system.builds_modules and (system.native_runner or not python.is_pypy)):
        env["CIBW_TEST_SKIP"] = "*"
    passed = [*row.env, *row.pass_env, *(name for name in env if name.startswith("SETUPTOOLS_SCM"))]
    if row.defines:
        # Not CIBW_CONFIG_SETTINGS, which would replace the project's own.
        defines = shlex.join(f"-D{name}={value}" for name, value in job.defines.items())
        env["CMAKE_ARGS"] = f"{env.get('CMAKE_ARGS', '')} {defines}".strip()
        passed.append("CMAKE_ARGS")
    if passed := [name for name in passed if not name.startswith("CIBW_")]:
        env.setdefault("CIBW_ENVIRONMENT_PASS_LINUX", " ".join(passed))
    if not job.system.image_floor:
        # It builds on this machine and sets its own CFLAGS, so only clang's variable gets through.
        if " " not in str(job.tree):
            env.setdefault("CCC_OVERRIDE_OPTIONS", f"# +-ffile-prefix-map={job.tree}=.")
        variable, floor = system.floor_variable, job.build.plan.system_for(python).floor
        return env | ({variable: floor} if variable else {})
    installed = filter(shutil.which, ("podman", "docker"))
    if not (engine := env.get("CIBW_CONTAINER_ENGINE") or next(installed, None)):
        raise ToolError("cibuildwheel needs podman or docker; install one, or remove 'builder'")
    # By default cibuildwheel mounts all of this machine in the container.
    return env | {"CIBW_CONTAINER_ENGINE": f"{engine}; disable_host_mount: true"}
