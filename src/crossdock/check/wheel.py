"""The check of a wheel: installed as a user would, imported, loaded, and then its commands."""

import os
from dataclasses import dataclass, replace
from functools import partial
from importlib.metadata import Distribution
from pathlib import Path
from typing import Self

from packaging.utils import canonicalize_name

from crossdock.build.rows import RowPlan
from crossdock.check import loading
from crossdock.check.imports import Imports
from crossdock.check.models import Models
from crossdock.check.trial import Trial
from crossdock.formats import wheel
from crossdock.formats.binary import Binary, runnable_in
from crossdock.manifest import Check
from crossdock.python import bytecode
from crossdock.python.spec import PythonSpec
from crossdock.python.target_root import TargetRoot
from crossdock.runners.environments.base import Environment, Needs
from crossdock.runners.environments.others import environment_for
from crossdock.support import activity, files, process
from crossdock.support.errors import CommandError, CrossdockError


@dataclass(frozen=True)
class InstalledWheel:
    python: Environment
    binaries: dict[str, Binary]
    scratch: Path
    info: Path  # its .dist-info

    @classmethod
    def create(cls, plan: RowPlan, path: Path, version: PythonSpec, scratch: Path) -> Self:
        activity.step(f"installing the wheel in Python {version}")
        python = _environment(plan, path, version, scratch / "venv", for_tests=True)
        shipped = wheel.unpack(path, scratch / "wheel")
        info = python.site_packages / wheel.dist_info(shipped).name
        offered = Distribution.at(wheel.dist_info(shipped)).metadata.get_all("Provides-Extra", [])
        for extra in plan.row.smoke.extras:
            if canonicalize_name(extra) not in map(canonicalize_name, offered):
                raise CrossdockError(f"the wheel has no extra '{extra}'; correct smoke.extras")
        if plan.row.smoke.wheel:  # a bare import needs too few modules to gain from it
            python.compile_bytecode()
        return cls(python, _as_installed(shipped, python), scratch, info)

    @property
    def root(self) -> TargetRoot:
        return self.python.root

    def enter(self, trial: Trial) -> Path:
        self.python.use(trial.runner)
        trial.path = f"{self.python.bin}{os.pathsep}{os.defpath}"
        cwd = files.fresh_folder(self.scratch / "cwd")
        for name in trial.plan.row.smoke.sources:
            files.copy(trial.project / name, cwd / name)
        return cwd

    def start(self, word: str, trial: Trial) -> process.Command:
        """A program of the wheel goes by its path there, or by its bare name if it is a script."""
        for name, binary in self.binaries.items():
            called = name.rpartition(".data/scripts/")[2]
            if binary.is_program and word in (called, called.removesuffix(".exe")):
                return trial.start(binary.path)
        return self.python.command(word)


def check_wheel(models: Models, path: Path, version: PythonSpec) -> list[Check]:
    plan, smoke = models.plan, models.plan.row.smoke
    install = partial(InstalledWheel.create, plan, path, version)
    with bytecode.scratch_folder() as scratch:
        place = install(scratch)
        # As with a GPU's driver. A row that has the library for its tests does not allow not-run.
        needed = (name for binary in place.binaries.values() for name in binary.needed)
        if smoke.allow_not_run and not smoke.wheel and any(map(plan.run_on.is_external, needed)):
            return []
        models.tools |= place.root.versions()
        imports, alone = Imports(Distribution.at(place.info), smoke), None
        # What the tests need must not stand in for a dependency that the wheel fails to declare.
        if smoke.requires or smoke.extras:
            alone = _environment(plan, path, version, scratch / "alone", for_tests=False)

        def attempt(place: InstalledWheel, trial: Trial) -> None:
            if alone and trial.cpu.name == models.cpus[-1]:
                alone.use(trial.runner)
                what = "importing the wheel with only its own dependencies"
                trial.load(imports.of_every_user(), alone.command("python"), what)
            cwd, site = place.enter(trial), place.python.site_packages
            steps = [*imports.of_every_user(), *imports.of_binaries(trial.libraries(), site)]
            try:
                trial.load(steps, place.python.command("python"), "importing the wheel")
            except CommandError as error:
                trial.repeat = loading.command_that_failed(steps, error.output, site)
                raise
            for line in smoke.wheel:
                name, *arguments = trial.words(line)
                trial.command(line, [*place.start(name, trial), *arguments], cwd, False)

        checks = models.check(path.name, place, install, attempt)
    return [check.model_copy(update={"python": str(version)}) for check in checks]


def _environment(
    plan: RowPlan, path: Path, version: PythonSpec, folder: Path, for_tests: bool
) -> Environment:
    smoke = plan.row.smoke
    needs = Needs(without=smoke.without, packages=smoke.packages)
    needs = replace(needs, requires=smoke.requires, extras=smoke.extras) if for_tests else needs
    return environment_for(plan.run_on).create(folder, plan.run_on, version, [path], needs)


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
