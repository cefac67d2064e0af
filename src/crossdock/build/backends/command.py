"""Whatever a row's own commands leave in a folder."""

import shlex

from crossdock.build.job import Built, Job
from crossdock.support import activity, files, process
from crossdock.support.errors import CrossdockError


def build(job: Job) -> Built:
    output = files.fresh_folder(job.tree / "output")
    for line in job.plan.row.commands:
        activity.step(f"running {line}")
        words = [word.replace("{output}", str(output)) for word in shlex.split(line)]
        process.run(words, cwd=job.source, env=job.env, what=f"`{line}`")
    wheels = []
    if job.plan.wheels:
        folder = files.fresh_folder(job.tree / "wheels")
        wheels = [path.rename(folder / path.name) for path in sorted(output.glob("*.whl"))]
    if (job.plan.wheels and not wheels) or (job.plan.archive and not any(output.iterdir())):
        missing = "wheel" if job.plan.wheels and not wheels else "file"
        raise CrossdockError(f"the commands left no {missing}; have them write into {{output}}")
    return Built(wheels=tuple(wheels), installed=output if job.plan.archive else None)
