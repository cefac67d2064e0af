"""Wheels from cibuildwheel, for projects that need its images, and for Android extensions."""

import os
import shlex
import shutil

from crossdock.build.backends.backend import installed_versions
from crossdock.build.job import Built, Job
from crossdock.fetch import python_env
from crossdock.formats import wheel
from crossdock.support import activity, files, process
from crossdock.support.errors import ToolError

REQUIREMENT = "cibuildwheel>=4.4,<5"
# What a container engine or the Android tools need. None of it enters a container.
_ENGINE_VARIABLES = (
    *("HOME", "XDG_RUNTIME_DIR", "DOCKER_HOST", "CONTAINERS_CONF", "CONTAINERS_STORAGE_CONF"),
    "JAVA_HOME",
)


def build(job: Job) -> Built:
    plan = job.plan
    env = _environment(job)
    python = python_env.environment([REQUIREMENT])
    output = files.fresh_folder(job.tree / "cibuildwheel")
    system = plan.wheel_platform.replace(f"_{plan.os_floor.replace('.', '_')}", "", 1)
    for version in plan.pythons:
        if not any(wheel.serves(path.name, version) for path in output.iterdir()):
            identifier = f"cp{version.replace('.', '')}-{system}"
            activity.step(f"running cibuildwheel for {identifier}")
            options: process.Command = ["--only", identifier, "--output-dir", output, job.source]
            command: process.Command = [python, "-P", "-m", "cibuildwheel", *options]
            process.run(command, cwd=job.tree / "source", env=env, what="cibuildwheel")
    tools = {"cibuildwheel": installed_versions(python)["cibuildwheel"]}
    return Built(wheels=tuple(sorted(output.glob("*.whl"))), tools=tools)


def _environment(job: Job) -> dict[str, str]:
    row = job.plan.row
    env = dict(job.env) | {
        name: os.environ[name] for name in _ENGINE_VARIABLES if name in os.environ
    }
    env["CIBW_TEST_SKIP"] = "*"  # the smoke tests run the wheel, on more CPUs
    passed = [*row.env, *row.pass_env, *(name for name in env if name.startswith("SETUPTOOLS_SCM"))]
    if row.defines:
        # Not CIBW_CONFIG_SETTINGS, which would replace the project's own.
        defines = shlex.join(f"-D{name}={value}" for name, value in job.defines.items())
        env["CMAKE_ARGS"] = f"{env.get('CMAKE_ARGS', '')} {defines}".strip()
        passed.append("CMAKE_ARGS")
    if passed := [name for name in passed if not name.startswith("CIBW_")]:
        env.setdefault("CIBW_ENVIRONMENT_PASS_LINUX", " ".join(passed))
    if job.plan.platform.family == "android":
        # It builds on this machine and sets its own CFLAGS, so only clang's variable gets through.
        if " " not in str(job.tree):
            env.setdefault("CCC_OVERRIDE_OPTIONS", f"# +-ffile-prefix-map={job.tree}=.")
        return env | {"ANDROID_API_LEVEL": job.plan.os_floor}
    engine = env.get("CIBW_CONTAINER_ENGINE") or next(
        filter(shutil.which, ("podman", "docker")), None
    )
    if not engine:
        raise ToolError("cibuildwheel needs podman or docker; install one, or use 'builder: cmake'")
    # By default cibuildwheel mounts all of this machine in the container.
    return env | {"CIBW_CONTAINER_ENGINE": f"{engine}; disable_host_mount: true"}
