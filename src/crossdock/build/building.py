"""One build, from an empty folder to audited files."""

import threading
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache, partial
from importlib import import_module
from itertools import count
from pathlib import Path

import crossdock
from crossdock.build.backends import backend_for
from crossdock.build.job import Job
from crossdock.build.preparing import prepare_job
from crossdock.build.rows import Build
from crossdock.build.workspace import Workspace
from crossdock.fetch import packaged
from crossdock.manifest import Asset, TargetResult
from crossdock.python.spec import PythonSpec
from crossdock.support import activity
from crossdock.support.cache import store
from crossdock.systems import host_platform
from crossdock.systems.base import System
lazy from crossdock.build import joining, linux_packages, retry
lazy from crossdock.build.audit.artifacts import audit
lazy from crossdock.build.packing import Packed, pack
lazy from crossdock.formats import wheel

_AFTER_THE_COMPILE = ("formats.quiet_lief", "build.packing", "build.audit.artifacts")


def make(build: Build, workspace: Workspace, products: Path) -> TargetResult:
    """Leave the build's files in the empty folder `products`."""
    with workspace.build_folder(build.name) as folder:
        made, tools = compile_and_pack(build, workspace, folder, products)
        activity.step("auditing")
        assets = tuple(_audited(made, build, workspace))
    if build.plan.linux_packages and "archive" in build.kinds:
        for asset, versions in linux_packages.make(build.plan, assets, workspace, products):
            assets, tools = (*assets, asset), tools | versions
    update = {"files": assets, "tools": tools}
    return build.plan.unbuilt().model_copy(update=update).with_checks(())


def compile_and_pack(
    build: Build, workspace: Workspace, folder: Path, products: Path
) -> tuple[list[Packed], dict[str, str]]:
    system, installed, wheels = build.plan.system, {}, list[Path]()
    tools = dict(pipeline_versions())
    backend, is_own = backend_for(build, workspace.source), build.plan.row.is_cross_built
    numbers = count()
    for python in build.built_with if is_own and build.pythons else [None]:
        # A stable-ABI or py3-none wheel serves the later Pythons too.
        if python and any(wheel.serves(made.name, str(python)) for made in wheels):
            continue
        whole, halves = build.plan.system_for(python), list[list[tuple[Job, Path]]]()
        for part in whole.parts if build.plan.row.builder != "cibuildwheel" else [whole]:
            prepare = partial(_prepared, build, part, python, workspace)
            job, built = retry.attempt(
                backend, prepare, folder / str(next(numbers)), workspace.jobs
            )
            tools |= {**job.toolchain.versions, **built.tools}
            halves.append([(job, made) for made in built.wheels])
            if built.installed:
                installed[part] = built.installed
        wheels += (joining.joined(whole, alike) for alike in zip(*halves, strict=True))
    top = system.assemble(installed, workspace.name) if installed else None
    built = replace(built, wheels=tuple(wheels), installed=top)
    if workspace.sdist and system.is_portable:
        return [Packed(made.move_into(products), "wheel") for made in built.wheels], {}
    activity.step("packing")
    job = replace(job, system=whole) if len(halves) > 1 else job
    return list(pack(job, built, workspace, products)), tools


def _prepared(
    build: Build, system: System, python: PythonSpec | None, workspace: Workspace, tree: Path
) -> Job:
    job = prepare_job(build, system, python, workspace, tree)
    _import_ahead()
    return job


@cache
def _import_ahead() -> None:
    """What follows a compile takes as long to import as a small project takes to build."""
    names = (f"crossdock.{name}" for name in _AFTER_THE_COMPILE)
    threading.Thread(target=lambda: [*map(import_module, names)]).start()


@cache
def pipeline_versions() -> Mapping[str, str]:
    """Of what crossdock brings along, all that can shape a file's bytes."""
    names = ("ziglang", "cmake", "ninja", "patchelf", "auditwheel")
    packages = packaged.versions(*names) if host_platform().can_build else {}
    return {"crossdock": crossdock.__version__, **packages, "zlib": zlib.ZLIB_RUNTIME_VERSION}


def _audited(made: list[Packed], build: Build, workspace: Workspace) -> Iterator[Asset]:
    build_paths = [workspace.folder, store.tools()]
    build_paths += [packaged.zig().parent] if host_platform().can_build else []
    companions = [file.path for file in made if file.label]
    for file in made:
        if file.label:
            yield Asset.describe(file.path, file.kind).model_copy(update={"label": file.label})
        else:
            over = companions if file.kind == "archive" else []
            yield audit(file.path, file.kind, build.plan, build_paths, over)
