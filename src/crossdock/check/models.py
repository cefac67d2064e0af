"""A file's trials on every CPU model, and the checks that record them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from crossdock.build.rows import RowPlan
from crossdock.check import counters, crashes, facts, side_by_side
from crossdock.check.place import Place
from crossdock.check.trial import Trial
from crossdock.hardware.architectures import CPUS
from crossdock.hardware.cpus import XCODE
from crossdock.manifest import Check
from crossdock.matrix.problems import closest
from crossdock.runners.gdb import Symbols
from crossdock.runners.selection import runner_for
from crossdock.support import activity
from crossdock.support.errors import CommandError, CrossdockError
from crossdock.support.jobserver import JobServer


@dataclass
class Models:
    plan: RowPlan
    cpus: Sequence[str]
    project: Path  # the row's source
    symbols: Symbols
    jobs: JobServer
    tools: dict[str, str] = field(default_factory=dict)
    _has_examined: bool = False

    def check[P: Place](
        self,
        file: str,
        place: P,
        another: Callable[[Path], P],
        attempt: Callable[[P, Trial], object],
    ) -> list[Check]:
        """`another` makes a place like `place`. A CPU with nothing to try gets no check."""
        kind, too_new = "wheel" if file.endswith(".whl") else "archive", set[str]()

        def check_on(name: str, place: P) -> Check | None:
            runner = runner_for(CPUS[name], self.plan.run_on, place.root)
            self.tools |= runner.versions()
            activity.step(f"running the {kind} on {name}")
            trial = Trial(
                self.plan, CPUS[name], runner, place.binaries, self.project, place.scratch
            )
            check = self._check(file, trial, partial(attempt, place))
            too_new.update(trial.too_new)
            was_tried = check.loaded or check.imported or trial.outputs or trial.too_new
            return check if was_tried or not check.passed else None

        checks = [*filter(None, side_by_side.each(self.cpus, check_on, place, another, self.jobs))]
        never = sorted(too_new.difference(*(check.loaded or () for check in checks)))
        if never and not self.plan.row.smoke.allow_not_run and all(c.passed for c in checks):
            error = (
                f"{never[0]} met an illegal instruction on every CPU tried; add a model that has "
                "its instructions to smoke.cpus, or set allow-not-run"
            )
            checks[-1] = checks[-1].model_copy(update={"passed": False, "error": error})
        return checks

    def _check(self, file: str, trial: Trial, attempt: Callable[[Trial], object]) -> Check:
        smoke = self.plan.row.smoke
        error: CrossdockError | None = None
        try:
            attempt(trial)
            if trial.outputs and trial.cpu is not XCODE:
                _require_lines(self.plan.cpus[trial.cpu.name], trial.outputs)
                if trial.binaries and not (trial.loaded or trial.imported):
                    names = ", ".join([*trial.binaries][:5])
                    raise CrossdockError(f"the commands started none of its binaries: {names}")
            counters.require(smoke, trial.counts)
        except CrossdockError as failure:
            error = failure
            activity.current().log(f"FAILED: {error}\n")
        loaded = trial.loaded
        check = Check(
            file=file,
            cpu=trial.cpu.name,
            how=trial.runner.how,
            passed=not error,
            loaded=tuple(loaded),
            not_loaded=tuple(sorted(trial.binaries.keys() - loaded)),
            imported=tuple(dict.fromkeys(trial.imported)) or None,
            enable_gil=tuple(dict.fromkeys(trial.enable_gil)) or None,
            facts=facts.stated(smoke.facts, trial.outputs) or None,
            counts=trial.counts or None,
            error=str(error) if error else None,
            command=trial.repeat if error else None,
        )
        # One backtrace is shown for a build, and each takes another run.
        if isinstance(error, CommandError) and not self._has_examined and crashes.signal_in(error):
            self._has_examined = True
            crash = crashes.examine(error, trial, attempt, self.symbols)
            return check.model_copy(update={"crash": crash})
        return check


def _require_lines(expected: Sequence[str], outputs: Sequence[str]) -> None:
    printed = {" ".join(line.split()) for output in outputs for line in output.splitlines()}
    for line in expected:
        if line not in printed:
            match = closest(line, printed)
            instead = f", but got '{match}'" if match else ", which no command printed"
            raise CrossdockError(f"expected the line '{line}'{instead}")
