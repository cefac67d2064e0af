"""Whatever a row's own commands leave in a folder."""

from collections.abc import Iterator
from pathlib import Path

from crossdock.build import hooks
from crossdock.build.job import Built, Job
from crossdock.build.rows import RowPlan
from crossdock.support import files
from crossdock.support.errors import CrossdockError


def refusals(plan: RowPlan, source: Path) -> Iterator[tuple[str, str]]:
    if not plan.row.commands:
        yield "builder", "this builder needs 'commands'; add them"


def build(job: Job) -> Built:
    output = files.fresh_folder(job.tree / "output")
    hooks.run(job, (*job.row.before_build, *job.row.commands), output=output)
    wheels, wants_wheels, wants_archive = (
        [],
        "wheel" in job.build.kinds,
        "archive" in job.build.kinds,
    )
    if wants_wheels:
        folder = files.fresh_folder(job.tree / "wheels")
        wheels = [path.rename(folder / path.name) for path in sorted(output.glob("*.whl"))]
    if (wants_wheels and not wheels) or (wants_archive and not any(output.iterdir())):
        missing = "wheel" if wants_wheels and not wheels else "file"
        raise CrossdockError(f"the commands left no {missing}; have them write into {{output}}")
    wheels = [hooks.repaired(job, wheel, None) for wheel in wheels]
    return Built(wheels=tuple(wheels), installed=output if wants_archive else None)
