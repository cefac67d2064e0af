"""Ways to turn a source into wheels, an sdist or an installed tree. Each is one module."""

from collections.abc import Iterator
from pathlib import Path
from typing import Protocol

from crossdock.build.backends import cibuildwheel, cmake, command, pep517, scikit_build_core
from crossdock.build.job import Built, Job
from crossdock.build.rows import Build, RowPlan


class Backend(Protocol):
    def refusals(self, plan: RowPlan, source: Path) -> Iterator[tuple[str, str]]:
        """Why it can never build the row: each setting to blame, and the cause with its cure."""

    def build(self, job: Job) -> Built: ...


_NAMED: dict[str, Backend] = {"cibuildwheel": cibuildwheel, "command": command}
# By the package that pyproject.toml names as its back end.
_FOR_WHEELS: dict[str, Backend] = {"scikit_build_core": scikit_build_core}


def backend_for(build: Build) -> Backend:
    plan = build.plan
    if "sdist" in build.kinds:
        return pep517
    if plan.row.builder in _NAMED:
        return _NAMED[plan.row.builder]
    if not (plan.project and "wheel" in build.kinds):
        return cmake
    return pep517 if plan.system.is_portable else _FOR_WHEELS.get(plan.project.backend, pep517)
