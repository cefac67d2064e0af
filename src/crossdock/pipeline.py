"""The stages of a release. The CLI and the nox sessions are thin callers of these."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from crossdock.build import sdks
from crossdock.build.rows import Build
from crossdock.fetch.prefetch import prefetching
from crossdock.manifest import Manifest, TargetResult
from crossdock.plan import Plan
from crossdock.release import first_run, hosts, output, reuse
from crossdock.release.results import start_run
from crossdock.release.scheduler import Finished, run_builds
from crossdock.support.cache import cleaning
from crossdock.support.errors import InputError
from crossdock.systems import host_platform
lazy from crossdock.build import symbols
lazy from crossdock.check.checks import check_build, runnable_here

type Names = Collection[str] | None


@dataclass(frozen=True)
class Outcome:
    folder: Path
    manifest: Manifest
    builds: dict[Build, Finished]  # those that this run worked on

    @property
    def passed(self) -> bool:
        return all(build.result.status == "built" for build in self.builds.values())


def release(
    plan: Plan,
    only: Names = None,
    *,
    pythons: Names = None,
    use_cache: bool = True,
    run: bool = True,
) -> Outcome:
    """Build, audit and, unless `run` is false, smoke-test the rows; then write the output."""
    builds = hosts.for_this_machine(plan.builds(only, pythons), are_named=only is not None)
    sdks.require(build.plan.row for build in builds)
    cleaning.limit()
    start_run()
    with plan.workspace(builds, use_cache) as workspace:
        empty = plan.empty_manifest(workspace.source_digest)
        _, earlier = output.find_release(plan.out, empty) or (None, empty)

        def work(build: Build) -> TargetResult:
            built = reuse.built(build, workspace, use_cache)
            # A remembered pass must not undo what `crossdock smoke` has found since.
            trusted = use_cache and not any(
                not check.passed and check.file in {asset.name for asset in built.files}
                for check in earlier.targets[build.plan.id].checks
            )
            return reuse.checked(build, built, workspace, trusted) if run else built

        def work_with_prefetch(build: Build) -> TargetResult:
            with prefetching(partial(first_run.fetches, build, run)):
                return work(build)

        finished = run_builds(builds, workspace, work_with_prefetch)
        results = {b: (done.result, workspace.products(b.name)) for b, done in finished.items()}
        folder, manifest = output.add_results(plan.out, plan.root, empty, results)
        # While the workspace is held, so that this run's logs are spared.
        if host_platform().can_build:
            cleaning.keep_within_limit()
    return Outcome(folder, manifest, finished)


def smoke(plan: Plan, only: Names = None, *, pythons: Names = None) -> Outcome:
    """Run files that are already in the output folder, and record the checks there."""
    builds = plan.builds(only, pythons)
    with plan.workspace() as workspace:
        wanted = plan.empty_manifest(workspace.source_digest)
        found = output.find_release(plan.out, wanted, any_checkout=True)
        if not found:
            raise InputError(f"{plan.out} has no build of this source; run `crossdock build` first")
        folder, manifest = found
        built = {build: manifest.targets[build.plan.id].part(build.owns) for build in builds}
        if only is None:
            builds = [build for build in builds if built[build].files] or builds
            builds = [build for build in builds if runnable_here(build.plan)] or builds
        for build in builds:
            row = build.plan
            # On Linux such a row stays not-run. Elsewhere, running it was the whole point.
            if not runnable_here(row) and not (host := host_platform()).can_build:
                raise InputError(f"{row.id} is for {row.system.name}, and this is {host.name}")
            if not built[build].files or not built[build].is_intact_in(folder):
                raise InputError(
                    f"{build.name}'s files in {folder} are missing or changed; "
                    f"run `crossdock build --only {row.id}` first"
                )

        def work(build: Build) -> TargetResult:
            symbols.restored(build, built[build], folder, workspace)
            return check_build(build, built[build], folder, workspace)

        finished = run_builds(builds, workspace, work)
        targets = dict(manifest.targets)
        for build, done in finished.items():
            # A build that could not even start, for want of a tool, keeps its earlier record.
            if done.result.files:
                targets[build.plan.id] = targets[build.plan.id].joined(done.result)
        manifest = manifest.model_copy(update={"targets": targets})
        sources = {asset.name: folder for target in targets.values() for asset in target.files}
        manifest = output.write_release(folder, plan.root, manifest, sources)
    return Outcome(folder, manifest, finished)
