"""A project's own PEP 517 back end, run in a cached environment."""

import importlib.metadata
import json
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Literal

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
lazy from build import BuildException, ProjectBuilder

from crossdock.build import cargo, hooks
from crossdock.build.job import Built, Job
from crossdock.build.rows import RowPlan
from crossdock.fetch import python_env
from crossdock.python import guest, headers, sources
from crossdock.python.spec import PythonSpec
from crossdock.support import activity, files, process
from crossdock.support.cache.keys import short_digest
from crossdock.support.errors import CommandError, CrossdockError
from crossdock.systems import host_platform
from crossdock.systems.base import System
lazy from crossdock.formats import wheel
lazy from crossdock.formats.binary import binaries_in
lazy from crossdock.runners.environments import dependencies
lazy from crossdock.runners.environments.base import Environment, Needs

type Settings = Mapping[str, str | Sequence[str]]

NOTHING_COMPILED = "the wheel holds no machine code"
_HOOKS = Path(guest.__file__).with_name("build_hooks.py")
_USUAL_BACKEND = {"build-backend": "setuptools.build_meta:__legacy__", "backend-path": []}


def refusals(plan: RowPlan, source: Path) -> Iterator[tuple[str, str]]:
    yield from cargo.refusals(plan)
    system, project = plan.system, plan.project
    is_for_modules = plan.wheels and plan.row.is_cross_built and project and project.has_extensions
    if is_for_modules and not (system.builds_modules or system.is_portable):
        advice = "use 'builder: cibuildwheel', or load a plain library through ctypes"
        yield "platform", f"extension modules for {system.name} need its own Python; {advice}"


def build(job: Job) -> Built:
    return requiring_machine_code(job, *call_hooks(job, {}))


def call_hooks(job: Job, settings: Settings) -> tuple[Built, str]:
    """Install what the back end asks for and build. Also gives all that the build printed."""
    job, rust = cargo.with_rust(job)
    kind: Literal["sdist", "wheel"] = "sdist" if "sdist" in job.build.kinds else "wheel"
    settings = _with_the_rows(job, settings) if kind == "wheel" else settings
    declared, backend = _build_system(job.source)
    wanted = _with_the_rows_requirements(job, declared)
    python, tools = _environment(job, wanted)
    hooks.run(job, () if job.is_from_sdist else job.row.before_build, python)
    folder, made = files.fresh_folder(job.tree / "hooks"), files.fresh_folder(job.tree / kind)
    activity.step(f"building the {kind}")

    def call(python: Path) -> str:
        request = {"kind": kind, "settings": settings, "installed": [*wanted], "output": str(made)}
        (folder / "request.json").write_text(json.dumps(request | backend))
        return job.run([python, _HOOKS, folder], f"the {kind} build", job.environment_for(python))

    def answer(name: str) -> Any:
        if not (path := folder / f"{name}.json").exists():
            raise CommandError(f"the back end exited too early\n{process.excerpt(output)}", output)
        return json.loads(path.read_bytes())

    output = call(python)
    if not (more := set(answer("requires"))) <= wanted:
        wanted |= more
        python, tools = _environment(job, wanted)
        output = call(python)
    path, tools = made / str(answer("made")), tools | rust
    if kind == "sdist":
        return Built(sdist=path, tools=tools), output
    return Built((hooks.repaired(job, path, python),), tools=tools), output


def _build_system(source: Path) -> tuple[set[str], dict[str, object]]:
    """Its requirements, and where its back end is."""
    path = source / "pyproject.toml"
    # setuptools builds from a lone setup.cfg, but this library would not ask it to.
    if not (path.exists() or (source / "setup.py").exists()):
        (source / "setup.py").write_text("from setuptools import setup\nsetup()\n")
    try:
        requires = ProjectBuilder(source).build_system_requires
    except (BuildException, ValueError) as error:
        raise CrossdockError(str(error)) from None
    table = tomllib.loads(files.lenient_text(path)).get("build-system", {}) if path.exists() else {}
    return requires, {name: table.get(name, usual) for name, usual in _USUAL_BACKEND.items()}


def requiring_machine_code(job: Job, built: Built, output: str) -> Built:
    """Many packages go on as pure Python when their compile fails."""
    for path in built.wheels if not job.system.is_portable else ():
        with files.scratch_folder() as scratch:
            if not binaries_in(wheel.unpack(path, scratch)):
                cause = process.excerpt(output) if "error" in output else "nothing was compiled"
                raise CommandError(f"{NOTHING_COMPILED}\n{cause}", output)
    return built


def _with_the_rows(job: Job, settings: Settings) -> Settings:
    joined = dict(settings)
    for name, values in job.row.config_settings.items():
        own = joined.get(name, [])
        both = [*values] if isinstance(own, str) else [*own, *values] or [""]
        joined[name] = both[0] if len(both) == 1 else both
    return joined


def _with_the_rows_requirements(job: Job, own: set[str]) -> set[str]:
    """An sdist has to declare all that it needs, so there the row may only set bounds."""

    def name(text: str) -> str:
        return canonicalize_name(Requirement(text).name)

    declared = set(map(name, own)) if job.is_from_sdist else None
    return own | {t for t in job.row.build_requires if declared is None or name(t) in declared}


def _environment(job: Job, wanted: set[str]) -> tuple[Path, dict[str, str]]:
    """A Python that has `wanted`, and the versions that it got."""
    if not job.python:
        python = python_env.environment(wanted)
        return python, installed_versions(python)
    applicable = sorted(dependencies.applicable(wanted, job.system, job.python.spec))
    if can_pose(job.build.plan, job.system, job.python.spec):
        sizes = {k: v for k, v in job.system.python_macros.items() if k.startswith("SIZEOF_")}
        host, adapt = sources.host_interpreter(job.python.spec), partial(headers.adapt_numpy, sizes)
        python = python_env.environment(applicable, host, adapt, sizes)
    else:
        folder = job.tree / f"environment-{short_digest(sorted(wanted))}"
        if not folder.exists():
            needs = Needs(tuple(applicable))
            Environment.create(folder, job.system, job.python.spec, [], needs).compile_bytecode()
        python = folder / "bin/python"
    return python, installed_versions(python)


def can_pose(plan: RowPlan, system: System, python: PythonSpec) -> bool:
    """Sizes and byte order can be posed only in part, so the target's own Python is preferred."""
    own, host = system.arch, host_platform().arch
    is_alike = (own.bits, own.byte_order) == (host.bits, host.byte_order)
    asks_compiler = plan.project and plan.project.knows_cross_compiling
    return bool(is_alike or asks_compiler or not sources.is_packaged(system, python))


def installed_versions(python: Path) -> dict[str, str]:
    folders = map(str, python.parents[1].glob("lib/*/site-packages"))
    return dict(
        sorted((p.name, p.version) for p in importlib.metadata.distributions(path=[*folders]))
    )
