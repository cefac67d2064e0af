"""A row's smoke test: every binary file, on every CPU model."""

import os
import shlex
import shutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from crossdock import activity, files, process
from crossdock.assets import archive
from crossdock.audit.binary import binaries_in, read
from crossdock.errors import CrossdockError
from crossdock.manifest import Asset, Check, TargetResult
from crossdock.matrix.problems import closest
from crossdock.plan import RowPlan
from crossdock.platforms import ANY, CPUS, host_platform
from crossdock.smoke import counters
from crossdock.smoke.runners import Runner, can_run, runner_for
from crossdock.smoke.target_python import TargetPython
from crossdock.toolchains.target_root import DEFAULT_PYTHON, TargetRoot, target_root

_LOAD_LIBRARIES = "import ctypes, sys\nfor path in sys.argv[1:]: ctypes.CDLL(path)"


def smoke_row(row: RowPlan, built: TargetResult, folder: Path, source: Path) -> TargetResult:
    """Run the files of `built`, which lie in `folder`. `source` is what `{project}` means."""
    checks: list[Check] = []
    with files.scratch_folder() as scratch:
        smoke = _Smoke(row, source, scratch / "counts")
        for asset in built.files:
            if asset.kind == "archive" and row.row.smoke.archive:
                checks += smoke.archive(asset, folder)
            elif asset.kind == "wheel":
                for python in row.row.python:
                    checks += smoke.wheel(asset, folder, python)
    return built.model_copy(update={"tools": built.tools | smoke.tools}).with_checks(checks)


@dataclass
class _Smoke:
    plan: RowPlan
    source: Path
    counts: Path  # where simulators add up what they ran
    tools: dict[str, str] = field(default_factory=dict)

    def archive(self, asset: Asset, folder: Path) -> Iterator[Check]:
        root = self.root(DEFAULT_PYTHON)
        with files.scratch_folder() as scratch:
            top = archive.unpack(folder / asset.name, files.fresh_folder(scratch / "unpacked"))

            def attempt(runner: Runner) -> Iterator[str]:
                for line in self.plan.row.smoke.archive:
                    name, *arguments = self.words(line)
                    command = [*runner.command(_program_in(top, name)), *arguments]
                    yield self.run(line, command, top, scratch, os.defpath)

            yield from self.on_each_cpu(asset, root, None, attempt)

    def wheel(self, asset: Asset, folder: Path, version: str) -> Iterator[Check]:
        root = self.root(version)
        self.tools |= root.versions()
        with files.scratch_folder() as scratch:
            python = TargetPython(scratch / "venv", root)
            path = f"{python.bin}{os.pathsep}{os.defpath}"

            def attempt(runner: Runner) -> Iterator[str]:
                python.use(runner)
                if not python.site_packages.exists():
                    python.install([folder / asset.name])
                libraries = [b.path for b in binaries_in(python.site_packages) if b.is_library]
                cwd = files.fresh_folder(scratch / "cwd")
                load: process.Command = [python.bin / "python", "-c", _LOAD_LIBRARIES, *libraries]
                self.run("loading the wheel's libraries", load, cwd, scratch, path)
                for line in self.plan.row.smoke.wheel:
                    name, *arguments = self.words(line)
                    program = Path(shutil.which(name, path=path) or name)
                    is_foreign = program.is_relative_to(python.folder) and read(program)
                    start = runner.command(program) if is_foreign else [program]
                    yield self.run(line, [*start, *arguments], cwd, scratch, path)

            yield from self.on_each_cpu(asset, root, version, attempt)

    def root(self, python: str) -> TargetRoot:
        platform = host_platform() if self.plan.platform is ANY else self.plan.platform
        return target_root(platform, python, self.plan.row.smoke.packages)

    def words(self, line: str) -> list[str]:
        return [word.replace("{project}", str(self.source)) for word in shlex.split(line)]

    def on_each_cpu(
        self,
        asset: Asset,
        root: TargetRoot,
        python: str | None,
        attempt: Callable[[Runner], Iterator[str]],
    ) -> Iterator[Check]:
        for name, expected in self.plan.cpus.items():
            if not can_run(CPUS[name], self.plan.platform):
                continue
            runner = runner_for(CPUS[name], self.plan.platform, root)
            self.tools |= runner.versions()
            activity.step(f"running the {asset.kind} on {name}")
            error = None
            files.fresh_folder(self.counts)
            try:
                if outputs := list(attempt(runner)):
                    _require_lines(expected, outputs)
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
                counts=self.counted_on(name) or None,
                error=error,
            )

    def counted_on(self, cpu: str) -> dict[str, int]:
        return counters.read(self.counts, CPUS[cpu].counters)

    def run(self, what: str, command: process.Command, cwd: Path, scratch: Path, path: str) -> str:
        home = files.fresh_folder(scratch / "home")
        env = {"PATH": path, "HOME": str(home), "TMPDIR": str(home), "LC_ALL": "C.UTF-8"}
        env |= counters.environment(self.counts)
        timeout = self.plan.row.smoke.timeout
        return process.run(command, cwd=cwd, env=env, timeout=timeout, what=f"`{what}`").output


def _program_in(top: Path, name: str) -> Path:
    path = top / name
    if path.resolve().is_relative_to(top) and path.is_file() and read(path):
        return path
    programs = ", ".join(str(b.path.relative_to(top)) for b in binaries_in(top) if b.is_program)
    raise CrossdockError(f"{name} is not a program of the archive, which has {programs or 'none'}")


def _require_lines(expected: Sequence[str], outputs: Sequence[str]) -> None:
    printed = {" ".join(line.split()) for output in outputs for line in output.splitlines()}
    for line in expected:
        if line not in printed:
            match = closest(line, printed)
            instead = f", but got '{match}'" if match else ", which no command printed"
            raise CrossdockError(f"expected the line '{line}'{instead}")
