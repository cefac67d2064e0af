"""Roughly what a row costs on a machine with an empty cache, in seconds of one core.

Only the plan and the sizes of the source files are known. A wrong guess costs time, and no more.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath

from crossdock.build.rows import Build, RowPlan
from crossdock.hardware.architectures import CPUS
from crossdock.hardware.cpus import HOST
from crossdock.plan import Plan
from crossdock.source import staging

type Tool = tuple[str, ...]

# The seconds that any such file takes to compile, and the bytes that take one more.
_COMPILING = {
    ".c": (0.1, 100_000),
    ".pyx": (3, 5_000),
    **dict.fromkeys((".cc", ".cpp", ".cxx", ".cu", ".mm", ".rs"), (1.5, 20_000)),
}
_BUILD, _CRATES = 2, 120
_IMPORT, _TEST_SUITE, _EMULATION = 0.1, 20, 10
_TOOL, _WINE, _RUST, _COMPILED_PYTHON = 5, 60, 60, 120


@dataclass(frozen=True)
class Estimate:
    work: float  # its builds and checks
    tools: Mapping[Tool, float]  # a machine sets each up once, for all the rows that use it


def estimates(plan: Plan) -> dict[RowPlan, Estimate]:
    """For each enabled row that crossdock builds itself. Another builder's work is unknown."""
    rows = [row for row in plan.rows if row.row.is_cross_built and not row.disabled]
    compiling = _compiling_by_folder(plan)

    def estimate(row: RowPlan) -> Estimate:
        # An sdist is checked by building a wheel from it.
        builds = [b for b in row.builds if "sdist" not in b.kinds]
        builds += row.wheel_row.builds[-1:] if row.wheel_row else []
        work = sum(_building(b, compiling[b.plan.row.source]) + _checking(b) for b in builds)
        return Estimate(_BUILD + work, dict(tool for build in builds for tool in _tools(build)))

    return {row: estimate(row) for row in rows}


def _compiling_by_folder(plan: Plan) -> Mapping[str, float]:
    """As if every source file at or below it were compiled."""
    seconds = Counter[str]()
    for path in map(PurePosixPath, staging.source_files(plan.root, plan.out)):
        if rates := _COMPILING.get(path.suffix):
            own = rates[0] + (plan.root / path).lstat().st_size / rates[1]
            seconds.update({str(folder): own for folder in path.parents})
    return seconds


def _building(build: Build, compiling: float) -> float:
    row = build.plan
    once = _BUILD + compiling * (not row.system.is_portable) + _CRATES * _needs_rust(row)
    return once * len(row.system.parts) * max(1, len(build.built_with))


def _checking(build: Build) -> float:
    row = build.plan
    # A row that copies files for its commands has a test suite.
    once = _TEST_SUITE if row.row.smoke.sources else _IMPORT
    runs = len(row.tested_in(build.pythons)) + ("archive" in build.kinds)
    return runs * sum(once if cpu == HOST.name else once * _EMULATION for cpu in row.cpus)


def _tools(build: Build) -> Iterator[tuple[Tool, float]]:
    row, system = build.plan, build.plan.system
    if not system.is_portable:
        yield ("linker", system.os_name), _TOOL
        yield from ((("runtime", part.name, part.floor), _TOOL) for part in system.parts)
    if _needs_rust(row):
        yield ("rust",), _RUST
    yield from ((("headers", python.version), _TOOL) for python in build.built_with)
    for runner in {CPUS[cpu].runner for cpu in row.cpus} - {HOST.runner}:
        yield ("runner", runner), _WINE if runner == "wine" else _TOOL
    for python in row.tested_in(build.pythons):
        seconds = _COMPILED_PYTHON if system.compiles_python else _TOOL
        yield ("interpreter", row.run_on.name, str(python)), seconds


def _needs_rust(row: RowPlan) -> bool:
    return bool(row.project and row.project.needs_rust)
