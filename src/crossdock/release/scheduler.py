"""Rows side by side. One row's failure is its result, and stops no other."""

import time
import traceback
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from crossdock.build.workspace import Workspace
from crossdock.manifest import TargetResult
from crossdock.plan import RowPlan
from crossdock.support import activity, process
from crossdock.support.console.progress import progress_display
from crossdock.support.errors import CrossdockError


@dataclass(frozen=True)
class Finished:
    result: TargetResult
    seconds: float
    log: Path


def run_rows(
    rows: Sequence[RowPlan], workspace: Workspace, work: Callable[[RowPlan], TargetResult]
) -> dict[str, Finished]:
    with progress_display([row.id for row in rows]) as progress:

        def attempt(row: RowPlan) -> Finished:
            started, log = time.monotonic(), workspace.log(row.id)
            with activity.reporting(partial(progress.step, row.id), log):
                try:
                    result = work(row)
                except Exception as error:
                    result = _failure(row, error)
            progress.finish(row.id, passed=result.status == "built")
            return Finished(result, time.monotonic() - started, log)

        # One more than the cores, because a row also waits for downloads and short serial steps.
        pool = ThreadPoolExecutor(process.cores() + 1)
        try:
            return dict(zip((row.id for row in rows), pool.map(attempt, rows), strict=True))
        finally:
            with process.all_stopped():
                pool.shutdown(cancel_futures=True)


def _failure(row: RowPlan, error: Exception) -> TargetResult:
    reason = activity.redact(str(error))
    if isinstance(error, CrossdockError | OSError):
        activity.current().log(f"FAILED: {reason}\n")
    else:
        activity.current().log(traceback.format_exc())
        reason = (
            f"a bug in crossdock; please report it with the log: {type(error).__name__}: {reason}"
        )
    return row.unbuilt().model_copy(update={"status": "failed", "reason": reason})
