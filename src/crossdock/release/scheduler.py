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
from crossdock.manifest import TargetResult
from crossdock.render import columns
from crossdock.support import activity, process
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

        # One more than the cores, because a build also waits for downloads and short serial steps.
        pool = ThreadPoolExecutor(process.cores() + 1)
        try:
            ordered = sorted(builds, key=_serial_steps, reverse=True)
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


def _serial_steps(build: Build) -> int:
    """Checks use one core each, so the builds with most of them must not be left to the end."""
    system = build.plan.system
    return 0 if "sdist" in build.kinds else len(build.plan.cpus) + len(system.parts)


def _reason(error: Exception) -> str:
    reason = activity.redact(str(error))
    if isinstance(error, CrossdockError | OSError):
        activity.current().log(f"FAILED: {reason}\n")
        return reason
    activity.current().log(traceback.format_exc())
    return f"a bug in crossdock; please report it with the log: {type(error).__name__}: {reason}"
