"""Ways to turn a source into wheels, an sdist or an installed tree. Each is one module."""

from collections.abc import Iterator
from pathlib import Path
from typing import Protocol

from crossdock.build.backends import (
    cibuildwheel,
    cmake,
    command,
    maturin,
    meson,
    pep517,
    scikit_build_core,
    setuptools,
)
from crossdock.build.job import Built, Job
from crossdock.build.rows import Build, RowPlan


class Backend(Protocol):
    def refusals(self, plan: RowPlan, source: Path) -> Iterator[tuple[str, str]]:
        """Why it can never build the row: each setting to blame, and the cause with its cure."""

    def build(self, job: Job) -> Built: ...


_NAMED: dict[str, Backend] = {"cibuildwheel": cibuildwheel, "command": command}
# By the package that pyproject.toml names as its back end.
_FOR_WHEELS: dict[str, Backend] = {
    "scikit_build_core": scikit_build_core,
    "setuptools": setuptools,
    "mesonpy": meson,
    "maturin": maturin,
}
_PACK_THEIR_OWN_WAY: tuple[Backend, ...] = (meson,)  # need more than Python even for an sdist
# The settings that only some of them pass on.
TAKEN_BY: dict[str, set[Backend]] = {
    "defines": {cmake, scikit_build_core, meson},
    "ctest": {cmake, scikit_build_core},
}


def backend_for(build: Build, root: Path) -> Backend:
    """`root` holds the matrix."""
    row, project = build.plan.row, build.plan.project
    own = _FOR_WHEELS.get(project.backend, pep517) if project else pep517
    if "sdist" in build.kinds:
        return own if own in _PACK_THEIR_OWN_WAY else pep517
    if row.builder in _NAMED:
        return _NAMED[row.builder]
    if "wheel" in build.kinds:
        return own if own in _PACK_THEIR_OWN_WAY or not build.plan.system.is_portable else pep517
    source = root / row.source
    has_only_meson = (source / "meson.build").is_file() and not (source / "CMakeLists.txt").exists()
    return meson if row.builder == "meson" or (row.builder == "auto" and has_only_meson) else cmake
