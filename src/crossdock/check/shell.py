"""`crossdock shell`: the place where a build's checks ran, on the user's terminal."""

import shlex
import shutil
import sys
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass

from crossdock.build.rows import RowPlan
from crossdock.check.place import Place
from crossdock.check.trial import Trial
from crossdock.hardware.cpus import Cpu
from crossdock.runners import gdb
from crossdock.runners.selection import runner_for
from crossdock.support import files, process
from crossdock.support.errors import CrossdockError, InputError

_TERMINAL = ("TERM", "TERMINFO", "COLORTERM", "NO_COLOR")


@dataclass(frozen=True)
class Shell:
    plan: RowPlan
    place: Place
    what: str  # names the file, and its Python
    commands: Sequence[str]  # those of the row's that run here
    symbols: gdb.Symbols

    def run(self, cpu: Cpu, words: Sequence[str], use_gdb: bool) -> int:
        """Run `words`, or else a shell, and give the exit status."""
        place, project = self.place, self.symbols.source / self.plan.row.source
        plain = runner_for(cpu, self.plan.run_on, place.root)
        with gdb.debugged(plain, cpu, self.symbols) if use_gdb else nullcontext(plain) as runner:
            trial = Trial(self.plan, cpu, runner, place.binaries, project, place.scratch)
            cwd = place.enter(trial)
            command = self._command(words, trial) if words else self._prompt(trial, use_gdb)
            command = [*process.unprivileged(), *command]
            return process.attach(command, trial.environment(), cwd=cwd, inherit=_TERMINAL)

    def _command(self, words: Sequence[str], trial: Trial) -> process.Command:
        name, *arguments = trial.words(shlex.join(words))
        try:
            start = self.place.start(name, trial)
        except CrossdockError as error:
            # Looking around takes this machine's ls or cat, which a check would be refused.
            if "/" in name:
                raise InputError(str(error)) from None
            start = [name]
        if start == [name] and "/" not in name and not shutil.which(name, path=trial.path):
            raise InputError(f"there is no program {name} in {self.what}")
        return [*start, *arguments]

    def _prompt(self, trial: Trial, use_gdb: bool) -> process.Command:
        lines = [f"This is {self.what} on {trial.cpu.name}. `exit` leaves, and discards changes."]
        lines += ["Each of the target's programs starts under gdb."] * use_gdb
        lines += ["The row's commands:"] * bool(self.commands)
        lines += [f"  {shlex.join(trial.words(line))}" for line in self.commands]
        print(*lines, sep="\n", file=sys.stderr)
        prompt = f"({self.plan.id} {trial.cpu.name}) $ "
        shell = [bash, "--norc"] if (bash := shutil.which("bash")) else ["sh"]
        return ["env", f"PS1={prompt}", f"PATH={self._with_python(trial)}", *shell]

    def _with_python(self, trial: Trial) -> str:
        """Under Wine, `python` is several words and no file that a shell could start."""
        try:
            start = self.place.start("python", trial)
        except CrossdockError:
            return trial.path
        if len(start) == 1:
            return trial.path
        launcher = files.write_launcher(trial.scratch / "launchers/python", *start)
        return f"{launcher.parent}:{trial.path}"
