"""The stages of a release. The CLI and the nox sessions are thin callers of these."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from crossdock.build import sdks
from crossdock.build.building import Outside
from crossdock.build.workspace import open_workspace
from crossdock.check.checks import runnable_here, smoke_row
from crossdock.manifest import Manifest, TargetResult
from crossdock.plan import Plan, RowPlan
from crossdock.platforms import host_platform
from crossdock.release import output, reuse
from crossdock.release.scheduler import Finished, run_rows
from crossdock.support.cache import cleaning
from crossdock.support.errors import InputError


@dataclass(frozen=True)
class Outcome:
    folder: Path
    manifest: Manifest
    rows: dict[str, Finished]  # those that this run worked on

    @property
    def passed(self) -> bool:
        return all(row.result.status == "built" for row in self.rows.values())


def release(
    plan: Plan, only: Collection[str] | None = None, *, use_cache: bool = True, run: bool = True
) -> Outcome:
    """Build, audit and, unless `run` is false, smoke-test the rows; then write the output."""
    rows = plan.select(only)
    if (host := host_platform()).family != "linux":
        raise InputError(f"crossdock builds on Linux; on {host.name} it can only `crossdock smoke`")
    require_sdks(rows)
    cleaning.limit()
    with open_workspace(plan) as workspace:
        empty = plan.empty_manifest(workspace.source_digest)
        _, earlier = output.find_release(plan.out, empty) or (None, empty)

        def work(row: RowPlan) -> TargetResult:
            outside = Outside.of(plan, row)
            built = reuse.build(plan, row, workspace, outside, use_cache)
            # A remembered pass must not undo what `crossdock smoke` has found since.
            trusted = use_cache and earlier.targets[row.id].status != "failed"
            return reuse.smoke(row, built, workspace, outside, trusted) if run else built

        finished = run_rows(rows, workspace, work)
        results = {name: (row.result, workspace.products(name)) for name, row in finished.items()}
        folder, manifest = output.add_results(plan.out, plan.root, empty, results)
        # While the workspace is held, so that this run's logs and build trees are spared.
        cleaning.keep_within_limit()
    return Outcome(folder, manifest, finished)


def require_sdks(rows: Collection[RowPlan]) -> None:
    lines = [f"{row.id}: {reason}" for row in rows for reason in sdks.missing(row.row)]
    if lines:
        advice = "Set each variable to its SDK's folder, or leave the row out with --only."
        raise InputError("\n".join(["an SDK is missing", *lines, advice]))


def smoke(plan: Plan, only: Collection[str] | None = None) -> Outcome:
    """Run files that are already in the output folder, and record the checks there."""
    rows = plan.select(only)
    with open_workspace(plan) as workspace:
        wanted = plan.empty_manifest(workspace.source_digest)
        found = output.find_release(plan.out, wanted, any_checkout=True)
        if not found:
            raise InputError(f"{plan.out} has no build of this source; run `crossdock build` first")
        folder, manifest = found
        if only is None:
            rows = [row for row in rows if manifest.targets[row.id].files] or rows
            rows = list(filter(runnable_here, rows)) or rows
        for row in rows:
            # On Linux such a row stays not-run. Elsewhere, running it was the whole point.
            if not runnable_here(row) and (host := host_platform()).family != "linux":
                raise InputError(f"{row.id} is for {row.platform.name}, and this is {host.name}")
            target = manifest.targets[row.id]
            if not target.files or not target.is_intact_in(folder):
                raise InputError(
                    f"{row.id}'s files in {folder} are missing or changed; "
                    f"run `crossdock build --only {row.id}` first"
                )

        def work(row: RowPlan) -> TargetResult:
            source = workspace.source / row.row.source
            return smoke_row(row, manifest.targets[row.id], folder, source)

        finished = run_rows(rows, workspace, work)
        # A row that could not even start, for want of a tool, keeps its earlier record.
        checked = {name: row.result for name, row in finished.items() if row.result.files}
        manifest = manifest.model_copy(update={"targets": manifest.targets | checked})
        sources = dict.fromkeys(manifest.targets, folder)
        manifest = output.write_release(folder, plan.root, manifest, sources)
    return Outcome(folder, manifest, finished)
