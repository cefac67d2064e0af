"""One wheel for a platform that is built in parts, from each part's own."""

from collections.abc import Sequence
from pathlib import Path

from crossdock.build.job import Job
from crossdock.build.relocation import forget_build_paths
from crossdock.formats import wheel
from crossdock.support import files
from crossdock.systems.base import System


def joined(system: System, made: Sequence[tuple[Job, Path]]) -> Path:
    first = made[0][1]
    if len(made) == 1:
        return first
    with files.scratch_folder() as scratch:
        trees = {}
        for job, path in made:
            folder = files.fresh_folder(scratch / job.system.name)
            trees[job.system] = job.system.repair_wheel(path, folder, job.toolchain)
            forget_build_paths(trees[job.system], job.tree)
        wheel.pack(system.assemble(trees, ""), first, timestamp=0, compress=False)
    return first
