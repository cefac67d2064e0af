"""The commands that the closing summary offers for a failure."""

import shlex
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

import typer

from crossdock.build.rows import Build
from crossdock.cli.options import DEFAULT_MATRIX
from crossdock.manifest import Check


@dataclass(frozen=True)
class Commands:
    context: typer.Context

    def repeat(self, build: Build) -> str:
        """Runs one build again, in the way that this run was started."""
        row_id = build.plan.id
        stage, under_nox = self.context.info_name or "release", self.context.obj == "nox"
        options = self._options("tag", "out", *["matrix"] * (not under_nox))
        if build.pythons and len(build.plan.wheels) > 1:
            options += ["--python", ",".join(map(str, build.chosen or build.pythons))]
        if not under_nox:
            return shlex.join([_as_typed("crossdock"), stage, "--only", row_id, *options])
        if stage == "release":
            return shlex.join([_as_typed("nox"), "-s", stage, "--", "--only", row_id, *options])
        return shlex.join(
            [_as_typed("nox"), "-s", f"{stage}({row_id})", *["--"] * bool(options), *options]
        )

    def shell(self, build: Build, check: Check) -> str:
        """Runs only the command that failed, under gdb if that saw it crash."""
        words = ["shell", build.plan.id, *self._options("tag", "out", "matrix")]
        if check.python and len(build.plan.pythons) > 1:
            words += ["--python", check.python]
        if not check.python and build.plan.wheels:
            words.append("--archive")
        words += ["--cpu", check.cpu, *["--gdb"] * bool(check.crash and check.crash.backtrace)]
        if check.command:
            words += ["--", *shlex.split(check.command)]
        return shlex.join([_as_typed("crossdock"), *words])

    def _options(self, *names: str) -> list[str]:
        given = {name: str(value) for name in names if (value := self.context.params.get(name))}
        if given.get("matrix") == str(DEFAULT_MATRIX):
            del given["matrix"]
        return [word for name, value in given.items() for word in (f"--{name}", value)]


def _as_typed(program: str) -> str:
    """Its path next to what started us, where the bare name would not start it."""
    started = Path(sys.argv[0])
    beside = sys.argv[0].removesuffix(started.name) + program
    is_ours = started.name in ("crossdock", "nox") and Path(beside).is_file()
    return beside if is_ours and not shutil.which(program) else program
