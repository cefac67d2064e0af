"""The check of a wheel: installed as a user would, imported, loaded, and then its commands."""

import os
from dataclasses import replace
from importlib.metadata import Distribution
from pathlib import Path

from crossdock.check.imports import Imports
from crossdock.check.models import Models
from crossdock.check.trial import Trial
from crossdock.formats import wheel
from crossdock.formats.binary import Binary, runnable_in
from crossdock.manifest import Check
from crossdock.python.spec import PythonSpec
from crossdock.runners.environments.base import Environment, Needs
from crossdock.runners.environments.others import environment_for
from crossdock.support import activity, files, process
from crossdock.support.errors import CrossdockError


def check_wheel(models: Models, path: Path, version: PythonSpec) -> list[Check]:
    system, smoke = models.plan.run_on, models.plan.row.smoke
    with files.scratch_folder() as scratch:
        activity.step(f"installing the wheel in Python {version}")
        create = environment_for(system).create
        needs = Needs(smoke.requires, smoke.extras, smoke.without, smoke.packages)
        python = create(scratch / "venv", system, version, [path], needs)
        shipped = wheel.unpack(path, scratch / "wheel")
        binaries = _as_installed(shipped, python)
        # As with a GPU's driver. A row that has the library for its tests does not allow not-run.
        needed = (name for binary in binaries.values() for name in binary.needed)
        if smoke.allow_not_run and not smoke.wheel and any(map(system.is_external, needed)):
            return []
        models.tools |= python.root.versions()
        info = python.site_packages / wheel.dist_info(shipped).name
        imports, alone = Imports(Distribution.at(info), smoke), None
        # What the tests need must not stand in for a dependency that the wheel fails to declare.
        if smoke.requires or smoke.extras:
            declared = replace(needs, requires=(), extras=())
            alone = create(scratch / "alone", system, version, [path], declared)

        def attempt(trial: Trial) -> None:
            if alone and trial.cpu.name == models.cpus[-1]:
                alone.use(trial.runner)
                what = "importing the wheel with only its own dependencies"
                trial.load(imports.of_every_user(), alone.command("python"), what)
            python.use(trial.runner)
            trial.path = f"{python.bin}{os.pathsep}{os.defpath}"
            native = imports.of_binaries(trial.libraries(), python.site_packages)
            steps = [*imports.of_every_user(), *native]
            trial.load(steps, python.command("python"), "importing the wheel")
            cwd = files.fresh_folder(scratch / "cwd")
            for name in smoke.sources:
                files.copy(trial.project / name, cwd / name)
            for line in smoke.wheel:
                name, *arguments = trial.words(line)
                trial.command(line, [*_start(name, python, trial), *arguments], cwd, False)

        checks = models.check(path.name, python.root, binaries, scratch, attempt)
    return [check.model_copy(update={"python": str(version)}) for check in checks]


def _as_installed(shipped: Path, python: Environment) -> dict[str, Binary]:
    """The wheel's binaries by their names in it, each at the place where it now is."""
    if not (python.site_packages / wheel.dist_info(shipped).name).is_dir():
        raise CrossdockError(f"the wheel was not installed into {python.site_packages}")
    binaries = {}
    for name, binary in runnable_in(shipped).items():
        data, _, rest = name.partition("/")
        inner = rest.partition("/")[2] if data.endswith(".data") else name
        scripts = (python.bin, python.site_packages / "bin")
        places = (folder / inner for folder in (python.site_packages, *scripts, python.folder))
        same = (p for p in places if p.is_file() and files.sha256(p) == files.sha256(binary.path))
        if not (path := next(same, None)):
            raise CrossdockError(f"installing the wheel did not install {name}")
        binaries[name] = replace(binary, path=path)
    return binaries


def _start(word: str, python: Environment, trial: Trial) -> process.Command:
    """A program of the wheel goes by its path there, or by its bare name if it is a script."""
    for name, binary in trial.binaries.items():
        called = name.rpartition(".data/scripts/")[2]
        if binary.is_program and word in (called, called.removesuffix(".exe")):
            return trial.start(binary.path)
    return python.command(word)
