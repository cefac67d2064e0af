"""One row from source to audited files."""

import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from crossdock import activity, files
from crossdock.assets import archive, wheel
from crossdock.assets.licence import add_licence
from crossdock.audit.artifacts import audit
from crossdock.builders import cmake, pure, skbuild
from crossdock.builders.job import Builder, Built, Job, build_environment
from crossdock.cache import store
from crossdock.cache.keys import digest
from crossdock.errors import AuditError
from crossdock.manifest import AssetKind, TargetResult
from crossdock.plan import UNKNOWN_VERSION, Plan, RowPlan
from crossdock.platforms import ANY
from crossdock.source import staging
from crossdock.toolchains import packaged, sdks
from crossdock.toolchains.selection import toolchain_for
from crossdock.workspace import Workspace

_CMAKE_FILE = re.compile(r"(CMakeLists\.txt|\.cmake|pyproject\.toml)$")


def build_row(plan: Plan, row: RowPlan, workspace: Workspace, fresh: bool) -> TargetResult:
    """Leave the row's files in `workspace.products`."""
    products = files.fresh_folder(workspace.products(row.id))
    made: list[tuple[Path, AssetKind]] = []
    with workspace.build_tree(row.id, fresh) as tree:
        job, tools = _prepare(plan, row, workspace, tree)
        for builder in _builders(row):
            built = builder(job)
            tools |= built.tools
            made += _package(plan, job, built, products)
        activity.step("auditing")
        build_paths = (workspace.folder, store.tools(), packaged.zig().parent)
        assets = tuple(audit(path, kind, row, build_paths) for path, kind in made)
    return row.unbuilt().model_copy(update={"files": assets, "tools": tools}).with_checks(())


def _builders(row: RowPlan) -> Iterator[Builder]:
    # The sdist comes first, before a build can leave anything in the source.
    if row.sdist:
        yield pure.build_sdist
    if row.wheels:
        yield pure.build_wheel if row.platform is ANY else skbuild.build
    if row.archive and not (row.wheels and row.row.components.archive):
        yield cmake.build


def _prepare(
    plan: Plan, row: RowPlan, workspace: Workspace, tree: Path
) -> tuple[Job, dict[str, str]]:
    settings = row.row
    version_file = Path(settings.source, settings.version_file or "")
    rewritten = {str(version_file): f"{row.version}\n"} if settings.version_file else {}
    # Each row has its own copy, because some builds write into their source.
    staging.sync(workspace.source, workspace.listing, tree / "source", rewritten)
    toolchain = toolchain_for(row, tree)
    env = build_environment(row, tree, toolchain)
    toolchain_files = [
        files.sha256(path) for path in files.walk(tree / "toolchain") if path.is_file()
    ]
    tools = dict(toolchain.versions)
    job = Job(
        row,
        tree,
        tree / "source" / settings.source,
        env={"SOURCE_DATE_EPOCH": str(plan.identity.time), **env},
        toolchain_key=digest(
            toolchain_files,
            tools,
            packaged.cmake(),
            settings.source,
            {
                name: env.get(name)
                for name in (*settings.env, *settings.pass_env, *sdks.required_by(settings))
            },
        ),
        cmake_files_key=digest(
            {k: v for k, v in workspace.listing.items() if _CMAKE_FILE.search(k)}
        ),
    )
    return job, tools


def _package(
    plan: Plan, job: Job, built: Built, products: Path
) -> Iterator[tuple[Path, AssetKind]]:
    row, time = job.plan, plan.identity.time
    activity.step("packing")
    if built.installed and row.archive:
        add_licence(built.installed, row.row.license, job.source, job.tree / "source")
        top = f"{plan.matrix.name}-{plan.tag}"
        archive.pack(built.installed, top, products / row.archive, time)
        yield products / row.archive, "archive"
    for made, planned in zip(built.wheels, row.wheels, strict=False):
        path = products / _final_name(planned, made.name.split("-")[1], row)
        with files.scratch_folder() as scratch:
            wheel.pack(wheel.unpack(made, scratch), path, time)
        yield path, "wheel"
    if built.sdist and row.sdist:
        version = built.sdist.name.removesuffix(".tar.gz").rpartition("-")[2]
        path = products / _final_name(row.sdist, version, row)
        shutil.copyfile(built.sdist, path)
        yield path, "sdist"


def _final_name(planned: str, built_version: str, row: RowPlan) -> str:
    if row.version not in (None, built_version):
        raise AuditError(
            f"the build gave the version {built_version}, not {row.version}; "
            f"pyproject.toml must read its version from {row.row.version_file or 'itself'}"
        )
    return planned.replace(UNKNOWN_VERSION, built_version)
