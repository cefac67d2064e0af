"""One build, from an empty folder to audited files."""

import os
import zlib
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import crossdock
from crossdock.build import sdks, toolchain_choice
from crossdock.build.backends import backend_for, cmake_toolchain
from crossdock.build.job import Job
from crossdock.build.rows import Build
from crossdock.build.workspace import Workspace
from crossdock.fetch import packaged
from crossdock.hardware.architectures import CPUS
from crossdock.manifest import Asset, TargetResult
from crossdock.support import activity, files, process
from crossdock.support.cache import store
from crossdock.systems.base import System
from crossdock.toolchains.toolchain import Toolchain
lazy from crossdock.build import ccache, emulator, retry, sub_builds
lazy from crossdock.build.audit.artifacts import audit
lazy from crossdock.build.packing import Packed, pack
lazy from crossdock.python.posing import pose
lazy from crossdock.runners.selection import can_run
lazy from crossdock.toolchains.precompiled_headers.choosing import write_shared_headers


def make(build: Build, workspace: Workspace, products: Path) -> TargetResult:
    """Leave the build's files in the empty folder `products`."""
    with workspace.build_folder(build.name) as folder:
        made, tools = compile_and_pack(build, workspace, folder, products)
        activity.step("auditing")
        assets = tuple(_audited(made, build, workspace))
    update = {"files": assets, "tools": tools}
    return build.plan.unbuilt().model_copy(update=update).with_checks(())


def compile_and_pack(
    build: Build, workspace: Workspace, folder: Path, products: Path
) -> tuple[list[Packed], dict[str, str]]:
    system, installed = build.plan.system, {}
    for number, part in enumerate(system.parts if "archive" in build.kinds else [system]):
        prepare = partial(_prepare, build, part, workspace)
        job, built = retry.attempt(backend_for(build), prepare, folder / str(number))
        if built.installed:
            installed[part] = built.installed
    if installed:
        built = replace(built, installed=system.assemble(installed, workspace.name))
    if workspace.sdist and system.is_portable:
        return [Packed(made.move_into(products), "wheel") for made in built.wheels], {}
    activity.step("packing")
    tools = pipeline_versions() | dict(job.toolchain.versions) | dict(built.tools)
    return list(pack(job, built, workspace, products)), tools


@cache
def pipeline_versions() -> dict[str, str]:
    """Of what crossdock brings along, all that can shape a file's bytes."""
    packages = packaged.versions("ziglang", "cmake", "ninja", "patchelf", "auditwheel")
    return {"crossdock": crossdock.__version__, **packages, "zlib": zlib.ZLIB_RUNTIME_VERSION}


def _audited(made: list[Packed], build: Build, workspace: Workspace) -> Iterator[Asset]:
    build_paths = (workspace.folder, store.tools(), packaged.zig().parent)
    companions = [file.path for file in made if file.label]
    for file in made:
        if file.label:
            yield Asset.describe(file.path, file.kind).model_copy(update={"label": file.label})
        else:
            over = companions if file.kind == "archive" else []
            yield audit(file.path, file.kind, build.plan, build_paths, over)


def _prepare(build: Build, system: System, workspace: Workspace, tree: Path) -> Job:
    plan, row = build.plan, build.plan.row
    root = workspace.stage(plan, tree)
    toolchain, python = Toolchain(), None
    env = {"SOURCE_DATE_EPOCH": str(workspace.identity.time), **workspace.scm_environment(plan)}
    if "sdist" not in build.kinds:
        toolchain = toolchain_choice.toolchain_for(
            row, system, tree, workspace.source if workspace.sdist else root
        )
        defines = row.defines | toolchain_choice.second_toolchain_defines(row, tree)
        row = row.model_copy(update={"defines": defines})
    if toolchain.kind == "zig":
        write_shared_headers(root, workspace.listing, tree)
    env |= cmake_toolchain.environment(toolchain, system, tree)
    if row.builder == "cmake" and not (system.is_portable or "sdist" in build.kinds):
        passed = [os.environ.get(name) for name in row.pass_env]
        launcher = ccache.write_launcher(
            tree, workspace.objects(system.name), toolchain.versions, row.env, passed
        )
        env |= {f"CMAKE_{language}_COMPILER_LAUNCHER": str(launcher) for language in ("C", "CXX")}
    baseline = CPUS[next(iter(plan.cpus))]
    if "CMAKE_TOOLCHAIN_FILE" in env and baseline.qemu and can_run(baseline, system):
        env["CMAKE_CROSSCOMPILING_EMULATOR"] = str(emulator.write_emulator(plan, tree, toolchain))
    has_modules = plan.project and plan.project.has_extensions and row.builder == "cmake"
    if build.pythons and has_modules and system.builds_modules:
        interpreter = emulator.write_python(plan, build.pythons[0], tree, toolchain)
        python = pose(build.pythons[0], system, tree, interpreter)
    programs = files.fresh_folder(tree / "bin")
    env |= {
        "HOME": str(files.fresh_folder(tree / "home")),
        "TMPDIR": str(files.fresh_folder(tree / "tmp")),
        "LC_ALL": "C.UTF-8",
        "TZ": "UTC",
        "GIT_CEILING_DIRECTORIES": str(tree),
        "CMAKE_EXECUTABLE": str(packaged.cmake()),
        "CMAKE_GENERATOR": "Ninja",
        # CMake 4 would refuse a project, or a vendored one, that asks only for an older CMake.
        "CMAKE_POLICY_VERSION_MINIMUM": "3.5",
        "CMAKE_BUILD_PARALLEL_LEVEL": str(process.cores()),
        **sdks.environment(row),
        **{name: os.environ[name] for name in row.pass_env if name in os.environ},
        "PATH": f"{programs}{os.pathsep}{os.environ.get('PATH', os.defpath)}",
        **{name: sdks.expanded(value, row) for name, value in row.env.items()},
    }
    cmake = packaged.cmake()
    if toolchain.kind in ("zig", "ndk"):
        for_sub_builds = sub_builds.write_cmake(tree, toolchain, env)
        # A row's own commands start the main build through PATH.
        cmake = for_sub_builds if row.builder == "cmake" else cmake
    for program in (cmake, packaged.ninja(), *toolchain.programs):
        (programs / program.name).symlink_to(program)
    return Job(build, row, system, tree, root, env, toolchain, python)
