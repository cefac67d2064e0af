"""A row's own commands around a build: `before-build` and `repair-wheel`."""

import os
import shlex
from collections.abc import Sequence
from pathlib import Path

from crossdock.build.job import Job
from crossdock.support import activity, files
from crossdock.support.errors import CrossdockError


def run(job: Job, lines: Sequence[str], python: Path | None = None, **places: Path) -> None:
    """`python` is that of the build. Each of `places` stands for `{name}` in a command."""
    for line in lines:
        activity.step(f"running {line}")
        words = shlex.split(line)
        for name, path in {"project": job.source, **places}.items():
            words = [word.replace(f"{{{name}}}", str(path)) for word in words]
        # Through env, since the command has to be looked for on the build's own PATH.
        job.run(["env", *words], f"`{line}`", job.environment_for(python) if python else {})


def repaired(job: Job, wheel: Path, python: Path | None) -> Path:
    """The wheel that `repair-wheel` wrote to `{output}`, or else left in place, perhaps renamed."""
    for line in job.row.repair_wheel:
        output = files.fresh_folder(job.tree / "repaired" / os.urandom(4).hex())
        # Such a command follows the usual repair in cibuildwheel, which puts the wheel there.
        if "{wheel}" not in line:
            wheel = wheel.move_into(output)
        run(job, [line], python, wheel=wheel, output=output)
        if len(made := list(output.glob("*.whl")) or list(wheel.parent.glob("*.whl"))) != 1:
            raise CrossdockError(f"`{line}` left {len(made)} wheels; it has to leave one")
        wheel = made[0]
    return wheel
