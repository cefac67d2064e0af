"""The generated workflow's runner time for a tiny C project: a job for each row, and packed.

A pull request's run is replayed up to `merge`, one job after another. Each has a fresh clone and
an empty cache. Installing crossdock is timed once, and counted in every job. Left out are what
GitHub spends on starting a job and on Python, and the native jobs, which both layouts share.
"""

import math
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tests.support import many_wheels
from tests.support.actions import Run
from tests.support.projects import REPOSITORY

from benchmarks import projects
from benchmarks.timing import timed
from crossdock.matrix.model import MOST_JOBS
from crossdock.support import files

# 96 wheels. Not musl or windows-x64, whose Pythons and Wine take minutes in either layout.
PLATFORMS = (
    *(f"linux-{arch}" for arch in many_wheels.ARCHES),
    *("macos-x64", "macos-arm64", "macos-universal"),
    *("windows-x86", "windows-arm64"),
)
PYTHONS = "3.10, 3.11, 3.12, 3.13, 3.14, 3.15, 3.14t, 3.15t"
SAMPLE = ("linux-riscv64", "macos-arm64", "windows-arm64")


@dataclass(frozen=True)
class Layout:
    jobs: dict[str, float]  # the seconds of each

    @property
    def seconds(self) -> float:
        return sum(self.jobs.values())

    @property
    def billed_minutes(self) -> int:
        """GitHub rounds each job up."""
        return sum(math.ceil(seconds / 60) for seconds in self.jobs.values())


@dataclass(frozen=True)
class Comparison:
    wheels: int
    by_row: Layout
    packed: Layout


def compare(
    platforms: Sequence[str] = PLATFORMS, pythons: str = PYTHONS, sample: Sequence[str] = SAMPLE
) -> Comparison:
    """The packed layout is replayed whole. Of the other, only the `sample` is, unless it is empty.

    Each other row counts as the quickest of the sample whose name starts alike, such as `linux-`.
    """
    alike = {p: [s for s in sample or [p] if s.split("-")[0] == p.split("-")[0]] for p in platforms}
    if not (all(alike.values()) and set(sample) <= set(platforms)):
        raise ValueError("the sample must be of `platforms`, with one of each system")
    with files.scratch_folder() as scratch:
        installing = _installing(scratch / "venv")
        wheels, packed = _replay(scratch / "packed", platforms, pythons, "")
        _, alone = _replay(scratch / "by-row", sample or platforms, pythons, f"jobs: {MOST_JOBS}")
    guessed = {
        f"build {platform}": min(alone[f"build {name}"] for name in names)
        for platform, names in alike.items()
        if platform not in names
    }
    by_row, packed = (
        {name: seconds + installing for name, seconds in jobs.items()}
        for jobs in (alone | guessed, packed)
    )
    return Comparison(wheels, Layout(by_row), Layout(packed))


def _installing(venv: Path) -> float:
    timed([sys.executable, "-m", "venv", venv], REPOSITORY)
    return timed([venv / "bin/pip", "install", "--no-cache-dir", REPOSITORY], REPOSITORY).seconds


def _replay(
    folder: Path, platforms: Sequence[str], pythons: str, ci: str
) -> tuple[int, dict[str, float]]:
    """How many wheels were merged, and the seconds of each job."""
    project = projects.with_one_module(folder / "origin")
    row = "{{id: {0}, platform: {0}, python: [{1}], native-runner: none}}"
    projects.commit_with_workflow(project, (row.format(name, pythons) for name in platforms), ci)
    run = Run(project.root, "refs/heads/main", "pull_request", folder, has_tools=False).run()
    return len([*run.artifacts.glob("release/*.whl")]), run.seconds
