"""A row's smoke test: every binary file, on every CPU model."""

import os
import shlex
import shutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from crossdock.build.rows import Build, RowPlan
from crossdock.build.workspace import Workspace
from crossdock.check import counters, facts
from crossdock.check.dsp import dsp_environment
from crossdock.check.environment import Environment
from crossdock.check.other_environments import environment_for
from crossdock.formats import archive, wheel
from crossdock.formats.binary import Binary, binaries_in, read
from crossdock.hardware import hexagon
from crossdock.hardware.architectures import CPUS
from crossdock.hardware.cpus import XCODE
from crossdock.manifest import Asset, Check, TargetResult
from crossdock.matrix.problems import closest
from crossdock.python import sources
from crossdock.python.spec import PythonSpec
from crossdock.python.target_root import TargetRoot, target_root
from crossdock.runners import launchers, xcode
from crossdock.runners.selection import Runner, can_run, runner_for
from crossdock.support import activity, files, process
from crossdock.support.errors import CrossdockError
from crossdock.systems import host_platform
from crossdock.systems.base import System

_LOAD_MODULES = Path(__file__).parents[1] / "python/guest/load_wheel.py"


def runnable_here(row: RowPlan) -> list[str]:
    return [name for name in row.cpus if can_run(CPUS[name], row.system)]


def check_build(
    build: Build, built: TargetResult, folder: Path, workspace: Workspace
) -> TargetResult:
    """Run the files of `built`, which lie in `folder`."""
    row, checks = build.plan, list[Check]()
    if not runnable_here(row):
        return built
    has_commands = row.row.smoke.archive or XCODE.name in row.cpus
    pythons = (build.chosen or row.pythons) if host_platform().can_build else [sources.OWN]
    companions = [asset.name for asset in built.files if asset.label]
    with files.scratch_folder() as scratch:
        smoke = _Smoke(row, workspace.source / row.row.source, scratch / "counts")
        for asset in built.files:
            if asset.name == row.archive and asset.verified and has_commands:
                for check in smoke.archive(asset, folder, companions):
                    checks += [check, *(check.model_copy(update={"file": n}) for n in companions)]
            # A stand-in Python cannot load the extension modules of the system's own.
            elif asset.kind == "wheel" and (
                row.run_on.builds_modules or "-none-" in asset.name or not row.run_on.uses_debian
            ):
                for python in pythons:
                    if wheel.serves(asset.name, str(python)):
                        checks += smoke.wheel(asset, folder, python)
    checks = facts.requiring(row.row.smoke.facts, checks)
    return built.model_copy(update={"tools": built.tools | smoke.tools}).with_checks(checks)


def _only_users_can_load(row: RowPlan, binaries: Sequence[Binary]) -> bool:
    """As with a GPU's driver. A row that has the library for its tests does not allow not-run."""
    needed = (name for binary in binaries for name in binary.needed)
    is_untested = row.row.smoke.allow_not_run and not row.row.smoke.wheel
    return is_untested and any(map(row.system.is_external, needed))


@dataclass
class _Smoke:
    plan: RowPlan
    source: Path
    counts: Path  # where simulators add up what they ran
    tools: dict[str, str] = field(default_factory=dict)

    @property
    def platform(self) -> System:
        return self.plan.run_on

    def archive(self, asset: Asset, folder: Path, companions: Sequence[str]) -> Iterator[Check]:
        root = target_root(self.platform, self.plan.root_python, self.plan.row.smoke.packages)
        with files.scratch_folder() as scratch:
            for name in (asset.name, *companions):
                top = archive.unpack(folder / name, scratch / "unpacked")
            programs = [binary for binary in binaries_in(top) if binary.is_program]

            def attempt(runner: Runner) -> Iterator[str]:
                if isinstance(runner, xcode.Xcode):
                    xcode.link(top, self.platform.floor, scratch)
                    return
                launchers.replace(programs, runner.command)
                for line in self.plan.row.smoke.archive:
                    name, *arguments = self.words(line, scratch)
                    command = [*_start(name, top, programs, runner), *arguments]
                    yield self.run(line, command, top, scratch, os.defpath)

            yield from self.on_each_cpu(asset, root, None, attempt)

    def wheel(self, asset: Asset, folder: Path, version: PythonSpec) -> Iterator[Check]:
        settings = self.plan.row.smoke
        with files.scratch_folder() as scratch:
            activity.step(f"installing the wheel in Python {version}")
            wheels = [folder / asset.name]
            python = environment_for(self.platform).create(
                scratch / "venv", self.platform, version, wheels, settings
            )
            if _only_users_can_load(self.plan, python.binaries):
                return
            self.tools |= python.root.versions()
            path = f"{python.bin}{os.pathsep}{os.defpath}"

            def attempt(runner: Runner) -> Iterator[str]:
                python.use(runner)
                cwd = files.fresh_folder(scratch / "cwd")
                self.run("loading the wheel's native code", _load_all(python), cwd, scratch, path)
                for name in settings.sources:
                    _copy(self.source / name, cwd / name)
                for line in settings.wheel:
                    name, *arguments = self.words(line, scratch)
                    yield self.run(line, [*python.command(name), *arguments], cwd, scratch, path)

            yield from self.on_each_cpu(asset, python.root, str(version), attempt)

    def words(self, line: str, scratch: Path) -> list[str]:
        # A copy, since tests write into their project.
        if "{project}" in line and not (scratch / "project").exists():
            _copy(self.source, scratch / "project")
        return [word.replace("{project}", str(scratch / "project")) for word in shlex.split(line)]

    def on_each_cpu(
        self,
        asset: Asset,
        root: TargetRoot,
        python: str | None,
        attempt: Callable[[Runner], Iterator[str]],
    ) -> Iterator[Check]:
        for name in runnable_here(self.plan):
            runner = runner_for(CPUS[name], self.plan.system, root)
            self.tools |= runner.versions()
            activity.step(f"running the {asset.kind} on {name}")
            error, outputs = None, []
            files.fresh_folder(self.counts)
            try:
                if outputs := list(attempt(runner)):
                    _require_lines(self.plan.cpus[name], outputs)
                counters.require(self.plan.row.smoke, self.counted_on(name))
            except CrossdockError as failure:
                error = str(failure)
                activity.current().log(f"FAILED: {error}\n")
            yield Check(
                file=asset.name,
                cpu=name,
                how=runner.how,
                passed=not error,
                python=python,
                facts=facts.stated(self.plan.row.smoke.facts, outputs) or None,
                counts=self.counted_on(name) or None,
                error=error,
            )

    def counted_on(self, cpu: str) -> dict[str, int]:
        return counters.read(self.counts, CPUS[cpu].counters)

    def run(self, what: str, command: process.Command, cwd: Path, scratch: Path, path: str) -> str:
        home = files.fresh_folder(scratch / "home")
        env = host_platform().variables(path, home) | {"LC_ALL": "C.UTF-8"}
        env |= counters.environment(self.counts)
        env |= dsp_environment(self.plan.row.smoke.dsp)
        timeout = self.plan.row.smoke.timeout
        return process.run(command, cwd=cwd, env=env, timeout=timeout, what=f"`{what}`").output


def _start(name: str, top: Path, programs: Sequence[Binary], runner: Runner) -> process.Command:
    # One command serves every row: on Windows, `bin/tool` is bin/tool.exe.
    path = (top / (f"{name}.exe" if (top / f"{name}.exe").is_file() else name)).resolve()
    if path.is_relative_to(top) and path.is_file() and os.access(path, os.X_OK):
        return runner.command(path) if read(path) else [path]
    if name == "sh":
        return [name]
    names = ", ".join(str(program.path.relative_to(top)) for program in programs)
    raise CrossdockError(f"{name} is not a program of the archive, which has {names or 'none'}")


def _load_all(python: Environment) -> process.Command:
    site = python.site_packages
    members = [
        f"{'module' if binary.is_python_module else 'library'}:{binary.path.relative_to(site)}"
        for binary in sorted(python.binaries, key=lambda binary: not binary.is_python_module)
        if binary.is_library and binary.path.is_relative_to(site)
        if binary.machine != hexagon.MACHINE
    ]
    return [*python.command("python"), "-I", _LOAD_MODULES, site, *members]


def _copy(source: Path, destination: Path) -> None:
    destination.parent.mkdir(parents=True, exist_ok=True)
    if source.is_dir():
        shutil.copytree(source, destination, symlinks=True)
    else:
        shutil.copy(source, destination)


def _require_lines(expected: Sequence[str], outputs: Sequence[str]) -> None:
    printed = {" ".join(line.split()) for output in outputs for line in output.splitlines()}
    for line in expected:
        if line not in printed:
            match = closest(line, printed)
            instead = f", but got '{match}'" if match else ", which no command printed"
            raise CrossdockError(f"expected the line '{line}'{instead}")
