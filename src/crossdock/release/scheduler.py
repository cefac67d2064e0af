"""Builds side by side. One's failure is its result, and stops no other."""

import time
import traceback
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from crossdock.build.rows import Build
from crossdock.build.workspace import Workspace
from crossdock.hardware.architectures import CPUS
from crossdock.manifest import TargetResult
from crossdock.render import columns
from crossdock.support import activity, jobserver, process
from crossdock.support.console.progress import Layout, progress_display
from crossdock.support.errors import CrossdockError


@dataclass(frozen=True)
class Finished:
    result: TargetResult  # the row's record, with this build's files alone
    seconds: float
    log: Path


def run_builds(
    builds: Sequence[Build], workspace: Workspace, work: Callable[[Build], TargetResult]
) -> dict[Build, Finished]:
    with progress_display([build.name for build in builds], _layout(builds)) as progress:

        def attempt(build: Build) -> Finished:
            started, log = time.monotonic(), workspace.log(build.name)
            with activity.reporting(partial(progress.step, build.name), log):
                try:
                    result = work(build)
                except Exception as error:
                    failure = {"status": "failed", "reason": _reason(error)}
                    result = build.plan.unbuilt().model_copy(update=failure)
            progress.finish(build.name, passed=result.status == "built")
            return Finished(result, time.monotonic() - started, log)

        pool = ThreadPoolExecutor(jobserver.size())
        try:
            ordered = sorted(builds, key=_urgency, reverse=True)
            finished = dict(zip(ordered, pool.map(attempt, ordered), strict=True))
            return {build: finished[build] for build in builds}
        finally:
            with process.all_stopped():
                pool.shutdown(cancel_futures=True)


def _layout(builds: Sequence[Build]) -> Layout | None:
    names, used = defaultdict(list), set[columns.Column]()
    rows: dict[str, dict[str, str]] = defaultdict(dict)
    for build in builds:
        for name, column in columns.of_build(build).items():
            names[build.plan.id].append(name)
            rows[build.plan.id][column.heading] = build.name
            used.add(column)
    if len(builds) == len(rows) <= columns.MOST_LISTED or not columns.needs_grid(names.values()):
        return None
    return Layout([column.heading for column in sorted(used)], rows)


def _urgency(build: Build) -> tuple[bool, bool, int]:
    """The longest go first, so that none is left to run alone at the end.

    A project's own tests take longest. A row's first build fetches and compiles for its others.
    """
    plan = build.plan
    if "sdist" in build.kinds:  # its check builds a wheel, from the objects of the row's others
        return False, False, 0
    is_emulated = any(CPUS[name].qemu for name in plan.cpus)
    is_tested = any(getattr(plan.row.smoke, kind) for kind in build.kinds)
    is_first = build.name == plan.builds[0].name
    return is_tested and is_emulated, is_first, len(plan.cpus) + len(plan.system.parts)


def _reason(error: Exception) -> str:
    reason = activity.redact(str(error))
    if isinstance(error, CrossdockError | OSError):
        activity.current().log(f"FAILED: {reason}\n")
        return reason
    activity.current().log(traceback.format_exc())
    return f"a bug in crossdock; please report it with the log: {type(error).__name__}: {reason}"
