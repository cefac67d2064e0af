"""One row from source to audited files."""

import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Self

import crossdock
from crossdock.build import sdks
from crossdock.build.audit.artifacts import audit
from crossdock.build.backends import cibuildwheel, cmake, command, pure, skbuild, xcframework
from crossdock.build.emulator import emulator_environment, target_pythons
from crossdock.build.job import Builder, Job, build_environment
from crossdock.build.packing import Packed, pack
from crossdock.build.retry import attempt
from crossdock.build.scm import scm_environment
from crossdock.build.workspace import Workspace
from crossdock.fetch import packaged
from crossdock.manifest import Asset, TargetResult
from crossdock.plan import Plan, RowPlan
from crossdock.platforms import ANY
from crossdock.source import staging
from crossdock.support import activity, files
from crossdock.support.cache import store
from crossdock.support.cache.keys import digest
from crossdock.toolchains.precompiled_headers.choosing import (
    discard_precompiled,
    write_shared_openings,
)
from crossdock.toolchains.selection import second_toolchain_defines, toolchain_for

_CMAKE_FILE = re.compile(r"(CMakeLists\.txt|\.cmake|pyproject\.toml)$")
_CACHED_VERSION = re.compile(rb"\b(?i:set\s*\([^)]*version)[^)]*\bCACHE\b")


@dataclass(frozen=True)
class Outside:
    """A row's inputs from outside its source. They are slow to find, so that is done once."""

    scm_environment: dict[str, str]
    sdk_fingerprints: dict[str, str]

    @classmethod
    def of(cls, plan: Plan, row: RowPlan) -> Self:
        return cls(scm_environment(plan, row), sdks.fingerprints(row.row))


def build_row(
    plan: Plan, row: RowPlan, workspace: Workspace, outside: Outside, fresh: bool
) -> TargetResult:
    """Leave the row's files in `workspace.products`."""
    products = files.fresh_folder(workspace.products(row.id))
    made: list[Packed] = []
    with workspace.build_tree(row.id, fresh) as tree:
        job, tools = _prepare(plan, row, workspace, outside, tree)
        for builder in _builders(row, plan.matrix.name):
            built = attempt(builder, job)
            tools |= built.tools
            activity.step("packing")
            made += pack(plan, job, built, products)
        discard_precompiled(tree / "toolchain")
        activity.step("auditing")
        assets = tuple(_audited(made, row, workspace))
    return row.unbuilt().model_copy(update={"files": assets, "tools": tools}).with_checks(())


@cache
def pipeline_versions() -> dict[str, str]:
    """Of what crossdock brings along, all that can shape a file's bytes."""
    packages = packaged.versions("ziglang", "cmake", "ninja", "patchelf", "auditwheel")
    return {"crossdock": crossdock.__version__, **packages, "zlib": zlib.ZLIB_RUNTIME_VERSION}


def _audited(made: list[Packed], row: RowPlan, workspace: Workspace) -> Iterator[Asset]:
    build_paths = (workspace.folder, store.tools(), packaged.zig().parent)
    companions = [file.path for file in made if file.label]
    for file in made:
        if file.label:
            yield Asset.describe(file.path, file.kind).model_copy(update={"label": file.label})
        else:
            over = companions if file.kind == "archive" else []
            yield audit(file.path, file.kind, row, build_paths, over)


def _builders(row: RowPlan, name: str) -> Iterator[Builder]:
    # The sdist comes first, before a build can leave anything in the source.
    if row.sdist:
        yield pure.build_sdist
    if row.row.builder != "cmake":
        if row.wheels or row.archive:
            yield command.build if row.row.builder == "command" else cibuildwheel.build
        return
    if row.wheels:
        yield pure.build_wheel if row.platform is ANY else skbuild.build
    if row.archive and row.platform.family == "ios":
        yield partial(xcframework.build, name=name)
    elif row.archive and not (row.wheels and row.row.components.archive):
        yield cmake.build


def _prepare(
    plan: Plan, row: RowPlan, workspace: Workspace, outside: Outside, tree: Path
) -> tuple[Job, dict[str, str]]:
    settings = row.row
    version_file = Path(settings.source, settings.version_file or "")
    rewritten = {str(version_file): f"{row.version}\n"} if settings.version_file else {}
    # Each row has its own copy, because some builds write into their source.
    staging.sync(workspace.source, workspace.listing, tree / "source", rewritten)
    toolchain = toolchain_for(row, tree)
    if toolchain.precompiles:
        write_shared_openings(tree / "source", workspace.listing, tree / "toolchain")
    defines = settings.defines | second_toolchain_defines(row, tree)
    row = replace(row, row=settings.model_copy(update={"defines": defines}))
    env = outside.scm_environment | emulator_environment(row, tree, toolchain)
    env |= build_environment(row, tree, toolchain)
    toolchain_files = [
        files.sha256(path) for path in files.walk(tree / "toolchain") if path.is_file()
    ]
    tools = pipeline_versions() | dict(toolchain.versions)
    job = Job(
        row,
        tree,
        tree / "source" / settings.source,
        env={"SOURCE_DATE_EPOCH": str(plan.identity.time), **env},
        toolchain_key=digest(
            toolchain_files,
            tools,
            packaged.cmake(),
            outside.sdk_fingerprints,
            settings.source,
            {
                name: env.get(name)
                for name in (*settings.env, *settings.pass_env, *sdks.required_by(settings))
            },
        ),
        target_pythons=target_pythons(row, tree, toolchain),
        toolchain=toolchain,
        cmake_files_key=_cmake_files_key(workspace, (row.version, outside.scm_environment)),
    )
    return job, tools


def _cmake_files_key(workspace: Workspace, version: object) -> str:
    marks = {name: mark for name, mark in workspace.listing.items() if _CMAKE_FILE.search(name)}
    paths = (workspace.source / name for name in marks)
    # Configuring anew is slow, so a new version asks for it only where CMake would keep the old.
    is_cached = any(path.is_file() and _CACHED_VERSION.search(path.read_bytes()) for path in paths)
    return digest(marks, version if is_cached else None)
