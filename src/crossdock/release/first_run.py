"""The tools that a build and its checks are sure to need, for fetching them ahead."""

from collections.abc import Iterator
from functools import partial

from crossdock.build.rows import Build, RowPlan
from crossdock.fetch import build_tools
from crossdock.fetch.prefetch import Fetch
from crossdock.hardware.architectures import CPUS
from crossdock.python import sources
from crossdock.python.spec import PythonSpec
from crossdock.systems import host_platform
lazy from crossdock.build.backends.pep517 import can_pose
lazy from crossdock.check.checks import runnable_here
lazy from crossdock.python.headers import headers
lazy from crossdock.python.target_root import program_root
lazy from crossdock.runners.selection import runner_for


def fetches(build: Build, with_checks: bool) -> Iterator[Fetch]:
    """The soonest needed first. The build itself starts with its toolchain."""
    row = build.plan
    if not host_platform().can_build or not row.row.is_cross_built or "sdist" in build.kinds:
        return
    yield partial(build_tools.command, "strace")
    if row.project and row.project.has_extensions and row.system.builds_modules:
        for python in build.built_with[:1]:
            system = row.system_for(python).parts[0]
            yield partial(headers, system, python)
            if can_pose(row, system, python):
                yield partial(sources.host_interpreter, python)
    if not with_checks or not runnable_here(row):
        return
    if "archive" in build.kinds:
        yield partial(_fetch_runners, row, row.root_python)
    elif any(map(row.can_test, row.wheels)):
        for python in row.tested_in(build.chosen or build.pythons)[:1]:
            yield partial(_fetch_runners, row, python)


def _fetch_runners(row: RowPlan, python: PythonSpec | None) -> None:
    root = program_root(row.run_on, python, row.row.smoke.packages)
    for name in runnable_here(row):
        runner_for(CPUS[name], row.run_on, root).versions()  # which fetches its emulator
