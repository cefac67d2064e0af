"""One file on one CPU model: the commands that run there, and the evidence that they leave."""

import os
import re
import shlex
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from crossdock.build.rows import RowPlan
from crossdock.check import counters, loading
from crossdock.check.dsp import dsp_environment
from crossdock.formats.binary import Binary, read
from crossdock.hardware.cpus import Cpu
from crossdock.runners import launchers
from crossdock.runners.selection import Runner
from crossdock.support import activity, files, process
from crossdock.systems import host_platform

# The launchers and the DSP simulator add each path that they start or load to this file.
_EVIDENCE = "CROSSDOCK_EVIDENCE"
_NOTE_AND_START = 'printf "%s\\n" "$1" >>"$0"; shift; exec "$@"'


@dataclass
class Trial:
    plan: RowPlan
    cpu: Cpu
    runner: Runner
    binaries: Mapping[str, Binary]  # the shipped programs and libraries, by their names in the file
    project: Path  # what `{project}` stands for a copy of
    scratch: Path
    path: str = os.defpath
    outputs: list[str] = field(default_factory=list)  # of the row's own commands
    imported: list[str] = field(default_factory=list)
    enable_gil: list[str] = field(default_factory=list)
    too_new: set[str] = field(default_factory=set)  # met an illegal instruction, as named
    repeat: str | None = None  # a command that does what has failed
    _touched: set[Path] = field(default_factory=set)

    def __post_init__(self) -> None:
        files.fresh_folder(self.scratch / "counts")
        files.fresh_folder(self.scratch / "evidence")
        (self.scratch / "evidence/started").touch()
        launchers.replace(self.binaries.values(), self._launcher)

    @property
    def loaded(self) -> list[str]:
        """The binaries that have really been loaded or started."""
        folder = self.scratch / "evidence"
        paths = os.fsdecode((folder / "started").read_bytes()).splitlines()
        for log in folder.glob("loader.*"):
            paths += re.findall("calling init: (.*)", os.fsdecode(log.read_bytes()))
        touched = {Path(path).resolve() for path in {*paths, *map(str, self._touched)}}
        return [name for name, binary in self.binaries.items() if binary.path in touched]

    @property
    def counts(self) -> dict[str, int]:
        return counters.read(self.scratch / "counts", self.cpu.counters)

    def again(self, runner: Runner) -> Trial:
        """The same trial from its start, through another runner."""
        return Trial(self.plan, self.cpu, runner, self.binaries, self.project, self.scratch)

    def environment(self) -> dict[str, str]:
        home = files.fresh_folder(self.scratch / "home")
        env = host_platform().variables(self.path, home) | {"LC_ALL": "C.UTF-8"}
        env |= counters.environment(self.scratch / "counts")
        env |= dsp_environment(self.plan.row.smoke.dsp)
        return env | {_EVIDENCE: str(self.scratch / "evidence/started")}

    def words(self, line: str) -> list[str]:
        # A copy, since tests write into their project.
        if "{project}" in line and not (self.scratch / "project").exists():
            files.copy(self.project, self.scratch / "project")
        copy = str(self.scratch / "project")
        return [word.replace("{project}", copy) for word in shlex.split(line)]

    def start(self, path: Path) -> process.Command:
        """The words that start a shipped file."""
        if not read(path):
            return [path]
        self._touched.add(path)
        return self.runner.command(path)

    def command(self, line: str, command: process.Command, cwd: Path, log_loads: bool) -> None:
        """Run one of the row's own. With `log_loads`, glibc reports each library that it loads."""
        logging = {"LD_DEBUG": "files", "LD_DEBUG_OUTPUT": str(self.scratch / "evidence/loader")}
        self.repeat = line
        self.outputs.append(self._run(f"`{line}`", cwd, logging if log_loads else {}, command))
        self.repeat = None

    def load(self, steps: Sequence[loading.Step], python: process.Command, what: str) -> None:
        run = partial(self._run, what, files.fresh_folder(self.scratch / "empty"), {})
        for step in loading.load(steps, self.cpu, lambda s: run([*python, *s]), self.too_new):
            self.enable_gil += [step.target or step.name] * step.enabled_gil
            if step.path:
                self._touched.add(Path(step.path))
            else:
                self.imported.append(step.name)

    def libraries(self, excluded: Iterable[str] = ()) -> dict[str, Binary]:
        """Those that the CPU itself can load. A DSP's are left to the programs that use them."""
        machine = self.plan.run_on.machine
        return {
            name: binary
            for name, binary in self.binaries.items()
            if binary.is_library and machine in binary.machine.split("+") and name not in excluded
        }

    def _launcher(self, program: Path, called: Path) -> process.Command:
        note = ("/bin/sh", "-c", _NOTE_AND_START, self.scratch / "evidence/started", called)
        return [*note, *self.runner.command(program, called)]

    def _run(self, what: str, cwd: Path, env: dict[str, str], command: process.Command) -> str:
        env, timeout = env | self.environment(), self.plan.row.smoke.timeout
        command = [*process.unprivileged(), *command]
        show = activity.progress(self.cpu.name)
        done = process.run(command, cwd=cwd, env=env, timeout=timeout, what=what, on_line=show)
        return done.output
