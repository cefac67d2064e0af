"""The workflow's build jobs: a few of like length, in which rows share their tools."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from math import ceil

from crossdock.build.rows import RowPlan
from crossdock.matrix.machines import build_runner
from crossdock.matrix.model import MOST_JOBS
from crossdock.plan import Plan
from crossdock.release.estimates import Estimate, Tool, estimates

# Ten minutes of two cores. Setting up is then a small share, and a re-run does not lose much.
_LENGTH = 1200
_UNKNOWN = Estimate(_LENGTH, {})


@dataclass
class Job:
    runner: str
    rows: list[RowPlan] = field(default_factory=list)
    tools: set[Tool] = field(default_factory=set)
    seconds: float = 0

    @property
    def id(self) -> str:
        """Such as `linux-x64+6`, which no row can be called."""
        first, *others = self.rows
        return f"{first.id}+{len(others)}" if others else first.id

    def seconds_with(self, estimate: Estimate) -> float:
        new = (seconds for tool, seconds in estimate.tools.items() if tool not in self.tools)
        return self.seconds + estimate.work + sum(new)


def build_jobs(plan: Plan) -> list[Job]:
    """Each enabled row is in one. Jobs and their rows are in the order of the matrix."""
    known = estimates(plan)
    rows = _alike_together({row: known.get(row, _UNKNOWN) for row in plan.rows if not row.disabled})
    count = plan.matrix.ci.jobs or min(len(_cut(rows, _LENGTH)), MOST_JOBS)
    # The shortest length that needs no more jobs evens them out.
    lengths = range(ceil(sum(map(Job("").seconds_with, rows.values()))))
    jobs = _cut(rows, bisect_left(lengths, True, key=lambda n: len(_cut(rows, n)) <= count))
    places = {row: number for number, row in enumerate(plan.rows)}
    for job in jobs:
        job.rows.sort(key=places.__getitem__)
    return sorted(jobs, key=lambda job: places[job.rows[0]])


def _alike_together(rows: Mapping[RowPlan, Estimate]) -> dict[RowPlan, Estimate]:
    """By runner, and then by their tools, from the one whose sharing saves the most."""
    total = Counter[Tool]()
    for estimate in rows.values():
        total.update(estimate.tools)
    ranks = {tool: rank for rank, tool in enumerate(sorted(total, key=lambda t: (-total[t], t)))}

    def likeness(row: RowPlan) -> tuple[str, list[int]]:
        return build_runner(row.row), sorted(ranks[tool] for tool in rows[row].tools)

    return {row: rows[row] for row in sorted(rows, key=likeness)}


def _cut(rows: Mapping[RowPlan, Estimate], length: float) -> list[Job]:
    """Fill one job after another. A row that is longer than `length` gets one to itself."""
    jobs: list[Job] = []
    for row, estimate in rows.items():
        runner = build_runner(row.row)
        if not jobs or jobs[-1].runner != runner or jobs[-1].seconds_with(estimate) > length:
            jobs.append(Job(runner))
        job = jobs[-1]
        job.seconds = job.seconds_with(estimate)
        job.rows.append(row)
        job.tools.update(estimate.tools)
    return jobs
