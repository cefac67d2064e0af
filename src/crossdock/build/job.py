"""What every builder is given, and what it gives back."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from crossdock.build import sdks
from crossdock.fetch import packaged
from crossdock.plan import RowPlan
from crossdock.support import files
from crossdock.toolchains.toolchain import Toolchain

# All that a build sees of the user's environment, besides a row's `pass-env`.
_ALWAYS_PASSED = ("PATH", "SSL_CERT_FILE", "SSL_CERT_DIR", "TMPDIR")


@dataclass(frozen=True)
class Job:
    plan: RowPlan
    tree: Path  # kept between runs
    source: Path  # the row's own copy of its source folder
    env: Mapping[str, str]
    toolchain_key: str  # changes when nothing compiled so far can be trusted
    cmake_files_key: str  # changes when the project's CMake code does
    toolchain: Toolchain
    # Commands that start each of the target's Pythons, where the row builds extension modules.
    target_pythons: Mapping[str, Path] = field(default_factory=dict)
    own_defines: Mapping[str, str] = field(default_factory=dict)  # the project need not read them

    @property
    def defines(self) -> dict[str, str]:
        row = self.plan.row
        given = {name: sdks.expanded(value, row) for name, value in row.defines.items()}
        return {**self.own_defines, **given}


@dataclass(frozen=True)
class Built:
    wheels: tuple[Path, ...] = ()
    sdist: Path | None = None
    installed: Path | None = None  # the archive's contents
    tools: Mapping[str, str] = field(default_factory=dict)


class Builder(Protocol):
    def __call__(self, job: Job) -> Built: ...


def passed_environment(plan: RowPlan) -> dict[str, str]:
    names = (*_ALWAYS_PASSED, *plan.row.pass_env)
    return {name: os.environ[name] for name in names if name in os.environ}


def build_environment(plan: RowPlan, tree: Path, toolchain: Toolchain) -> dict[str, str]:
    programs = files.fresh_folder(tree / "bin")
    for program in (packaged.cmake(), packaged.ninja(), *toolchain.programs):
        (programs / program.name).symlink_to(program)
    return {
        "PATH": f"{programs}{os.pathsep}{os.environ.get('PATH', os.defpath)}",
        "HOME": str(files.fresh_folder(tree / "home")),
        "LC_ALL": "C.UTF-8",
        "TZ": "UTC",
        "GIT_CEILING_DIRECTORIES": str(tree),
        "CMAKE_EXECUTABLE": str(packaged.cmake()),
        "CMAKE_GENERATOR": "Ninja",
        # CMake 4 would refuse a project, or a vendored one, that asks only for an older CMake.
        "CMAKE_POLICY_VERSION_MINIMUM": "3.5",
        "CMAKE_BUILD_PARALLEL_LEVEL": str(len(os.sched_getaffinity(0))),
        **toolchain.environment(),
        **sdks.environment(plan.row),
        **{name: value for name, value in passed_environment(plan).items() if name != "PATH"},
        **{name: sdks.expanded(value, plan.row) for name, value in plan.row.env.items()},
    }
