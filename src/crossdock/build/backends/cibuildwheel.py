"""Wheels from cibuildwheel, for projects that need its images, and for Android extensions."""

import re
import shlex
import shutil
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from crossdock.build.backends.pep517 import installed_versions
from crossdock.build.job import Built, Job
from crossdock.build.rows import RowPlan
from crossdock.fetch import python_env
from crossdock.support import activity, files, process
from crossdock.support.errors import ToolError
from crossdock.systems.base import System
lazy from crossdock.formats import wheel

REQUIREMENT = "cibuildwheel>=4.4,<5"
# What a container engine or the Android tools need. None of it enters a container.
_ENGINE_VARIABLES = (
    *("HOME", "XDG_RUNTIME_DIR", "DOCKER_HOST", "CONTAINERS_CONF", "CONTAINERS_STORAGE_CONF"),
    "JAVA_HOME",
)
_OUR_BUILDS_ONLY = ("HOME", "TMPDIR")


def refusals(plan: RowPlan, source: Path) -> Iterator[tuple[str, str]]:
    if plan.archive:
        yield "builder", "cibuildwheel makes no archive; set 'artifacts: wheel'"
    for setting in ("before-build", "repair-wheel", "config-settings"):
        if getattr(plan.row, setting.replace("-", "_")):
            yield setting, f"cibuildwheel has its own settings; clear '{setting}' for this row"
    if not (plan.system.image_floor or plan.system.sdk):
        yield "builder", f"on Linux, cibuildwheel cannot build {plan.system.name}; remove 'builder'"


def platform_identifier(system: System) -> str:
    """cibuildwheel's name for it, which is the wheel's tag without a version."""
    return re.sub(r"(_\d+)+(?=_[a-z])", "", replace(system, baseline=None).wheel_tag, count=1)


def build(job: Job) -> Built:
    env = _environment(job)
    python = python_env.environment([REQUIREMENT])
    output = files.fresh_folder(job.tree / "cibuildwheel")
    for version in job.build.chosen or job.build.pythons:
        if not any(wheel.serves(path.name, str(version)) for path in output.iterdir()):
            identifier = f"{version.abi}-{platform_identifier(job.system)}"
            activity.step(f"running cibuildwheel for {identifier}")
            options: process.Command = ["--only", identifier, "--output-dir", output, job.source]
            command: process.Command = [python, "-P", "-m", "cibuildwheel", *options]
            process.run(
                command, cwd=job.root, env=env, inherit=_ENGINE_VARIABLES, what="cibuildwheel"
            )
    tools = {"cibuildwheel": installed_versions(python)["cibuildwheel"]}
    return Built(wheels=tuple(sorted(output.glob("*.whl"))), tools=tools)


def _environment(job: Job) -> dict[str, str]:
    row = job.row
    env = {name: value for name, value in job.env.items() if name not in _OUR_BUILDS_ONLY}
    env["CIBW_TEST_SKIP"] = "*"  # the smoke tests run the wheel, on more CPUs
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
        return env | {job.system.floor_variable: job.system.floor}
    engine = env.get("CIBW_CONTAINER_ENGINE") or next(
        filter(shutil.which, ("podman", "docker")), None
    )
    if not engine:
        raise ToolError("cibuildwheel needs podman or docker; install one, or remove 'builder'")
    # By default cibuildwheel mounts all of this machine in the container.
    return env | {"CIBW_CONTAINER_ENGINE": f"{engine}; disable_host_mount: true"}
