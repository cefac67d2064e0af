"""Wheels and sdists from meson-python, and an archive's contents from plain Meson."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from crossdock.build import hooks
from crossdock.build.backends import pep517
from crossdock.build.job import Built, Job
from crossdock.build.relocation import inside_prefix
from crossdock.build.rows import RowPlan
from crossdock.fetch import python_env
from crossdock.support import activity, files
from crossdock.systems import host_platform

REQUIREMENT = "meson>=1.13"
_PREFIX = Path("/usr/local")
_PROGRAMS = {
    "c": "CC",
    "cpp": "CXX",
    "ar": "AR",
    "strip": "STRIP",
    "objcopy": "OBJCOPY",
    "windres": "RC",
}
_COMMIT = (
    "git init --quiet && git add --force --all && "
    "git -c user.name=- -c user.email=- commit --quiet --message=-"
)


def refusals(plan: RowPlan, source: Path) -> Iterator[tuple[str, str]]:
    if plan.wheels:
        yield from pep517.refusals(plan, source)
    if plan.archive and not (source / "meson.build").is_file():
        yield "source", f"{source} has no meson.build; set 'source' to the folder that has"
    if plan.archive and not plan.system.builds_modules:
        yield "platform", f"Meson projects are not built for {plan.system.name}"


def build(job: Job) -> Built:
    if "sdist" in job.build.kinds:
        return _sdist(job)
    options = [f"-D{name}={value}" for name, value in job.defines.items()]
    if job.toolchain.kind == "zig":
        options += ["--cross-file", str(_write_cross_file(job))]
    if "archive" in job.build.kinds:
        return _archive(job, options)
    settings = {"setup-args": options, "build-dir": str(job.tree / "build")}
    built, output = pep517.call_hooks(job, settings)
    return pep517.requiring_machine_code(job, built, output)


def _sdist(job: Job) -> Built:
    """`meson dist` configures the project, and then packs what git has committed."""
    toolchain = host_platform().toolchain(files.fresh_folder(job.tree / "toolchain"), job.tree)
    job.run(["sh", "-c", f"find . -name .git -type f -delete && {_COMMIT}"], "git")
    return pep517.call_hooks(replace(job, env={**toolchain.env, **job.env}), {})[0]


def _archive(job: Job, options: list[str]) -> Built:
    meson, folder, staged = _meson(job), job.tree / "build", job.tree / "staged"
    defaults = ("--buildtype=release", "--libdir=lib", f"--prefix={_PREFIX}", "--strip")
    # Meson has no setting for the rpath of what it installs, but keeps one that LDFLAGS gives.
    rpaths = shlex.join(f"-Wl,-rpath,{folder}" for folder in job.system.rpaths)
    rpath = f"{job.env.get('LDFLAGS', '')} {rpaths}"
    hooks.run(job, job.row.before_build)
    activity.step("configuring")
    job.run([*meson, "setup", *defaults, *options, folder], "meson setup", {"LDFLAGS": rpath})
    activity.step("compiling")
    job.run([*meson, "install", "-C", folder, "--destdir", staged], "the build")
    tools = pep517.installed_versions(Path(meson[0]))
    prefix = Path(job.defines.get("prefix", _PREFIX))
    return Built(installed=inside_prefix(staged, prefix), prefix=prefix, tools=tools)


def _meson(job: Job) -> list[str]:
    python = python_env.environment([REQUIREMENT, *job.row.build_requires])
    return [str(python), str(python.with_name("meson"))]


def _write_cross_file(job: Job) -> Path:
    arch, env = job.system.arch, job.env
    programs = {name: env[variable] for name, variable in _PROGRAMS.items() if variable in env}
    programs |= {"exe_wrapper": str(job.emulator)} if job.emulator else {}
    programs |= {name: name for name in ("pkg-config", "numpy-config")}
    sections = {
        "binaries": programs,
        "properties": {"pkg_config_libdir": env["PKG_CONFIG_LIBDIR"]},
        "host_machine": {
            "system": job.system.os_name.lower(),
            "cpu_family": arch.family or arch.zig,
            "cpu": arch.machine,
            "endian": arch.byte_order,
        },
    }
    text = "".join(
        f"[{name}]\n" + "".join(f"{key} = {_quoted(value)}\n" for key, value in values.items())
        for name, values in sections.items()
    )
    path = job.tree / "cross.ini"
    path.write_text(text.replace("[properties]\n", "[properties]\nneeds_exe_wrapper = true\n"))
    return path


def _quoted(text: str) -> str:
    return "'{}'".format(re.sub(r"['\\]", r"\\\g<0>", text))
