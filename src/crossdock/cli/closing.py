"""How `release`, `build` and `smoke` end."""

import shlex
import shutil
import sys
from functools import partial
from pathlib import Path

import typer

from crossdock.cli.options import DEFAULT_MATRIX
lazy from crossdock.build.rows import Build
lazy from crossdock.cli.summary import print_summary
lazy from crossdock.pipeline import Outcome


def report(context: typer.Context, outcome: Outcome) -> None:
    """Print the closing table, and exit with status 1 if a row failed."""
    print_summary(outcome, partial(_repeat, context))
    if not outcome.passed:
        raise typer.Exit(1)


def _repeat(context: typer.Context, build: Build) -> str:
    row_id = build.plan.id
    stage, under_nox = context.info_name or "release", context.obj == "nox"
    given = {name: context.params.get(name) for name in ("tag", "out", "matrix")}
    if under_nox or str(given["matrix"]) == str(DEFAULT_MATRIX):
        del given["matrix"]
    options = [word for name, value in given.items() if value for word in (f"--{name}", str(value))]
    if build.pythons and len(build.plan.wheels) > 1:
        options += ["--python", ",".join(map(str, build.chosen or build.pythons))]
    if not under_nox:
        return shlex.join([_as_typed("crossdock"), stage, "--only", row_id, *options])
    if stage == "release":
        return shlex.join([_as_typed("nox"), "-s", stage, "--", "--only", row_id, *options])
    return shlex.join(
        [_as_typed("nox"), "-s", f"{stage}({row_id})", *["--"] * bool(options), *options]
    )


def _as_typed(program: str) -> str:
    """The path that started us, where the bare name would not."""
    started = sys.argv[0]
    return started if Path(started).name == program and not shutil.which(program) else program
