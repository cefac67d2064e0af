"""A build's empty folder, filled with its source, its compilers and its environment."""

import os
from dataclasses import replace
from pathlib import Path

from crossdock.build import sdks, toolchain_choice
from crossdock.build.backends import cmake_toolchain
from crossdock.build.job import Job
from crossdock.build.rows import Build
from crossdock.build.workspace import Workspace
from crossdock.fetch import packaged
from crossdock.hardware.architectures import CPUS
from crossdock.matrix.model import Row
from crossdock.python.spec import PythonSpec
from crossdock.support import files, jobserver
from crossdock.systems import host_platform
from crossdock.systems.base import System
from crossdock.toolchains.toolchain import Toolchain
lazy from crossdock.build import emulator, launcher, sub_builds
lazy from crossdock.python.posing import pose
lazy from crossdock.runners.selection import can_run
lazy from crossdock.toolchains.precompiled_headers.choosing import write_shared_headers


def prepare_job(
    build: Build, system: System, spec: PythonSpec | None, workspace: Workspace, tree: Path
) -> Job:
    plan, row = build.plan, build.plan.row
    root = workspace.stage(plan, tree)
    env = {"SOURCE_DATE_EPOCH": str(workspace.identity.time), **workspace.scm_environment(plan)}
    if not host_platform().can_build:
        # cibuildwheel finds this machine's own tools.
        return Job(build, row, system, tree, root, env | _from_the_row(row), Toolchain())
    if "sdist" in build.kinds:
        return Job(
            build, row, system, tree, root, env | _environment(row, tree, Toolchain()), Toolchain()
        )
    files_in = workspace.source if workspace.sdist else root
    if spec and plan.project and plan.project.has_extensions and system.builds_modules:
        system = replace(system, is_for_modules=True)
    toolchain = toolchain_choice.toolchain_for(row, system, tree, files_in)
    defines = row.defines | toolchain_choice.second_toolchain_defines(row, tree)
    row = row.model_copy(update={"defines": defines})
    env |= cmake_toolchain.environment(toolchain, system, tree)
    if is_ours := toolchain.kind == "zig":
        write_shared_headers(root, workspace.listing, tree)
        env["PKG_CONFIG_LIBDIR"] = os.pathsep.join(map(str, toolchain.pkg_config or [tree]))
    if row.is_cross_built and not system.is_portable:
        settings = (row.env, [os.environ.get(name) for name in row.pass_env])
        objects = workspace.objects(system.name)
        start = launcher.write_launcher(tree, toolchain, objects, workspace.jobs, settings)
        env |= {f"CMAKE_{language}_COMPILER_LAUNCHER": str(start) for language in ("C", "CXX")}
        env |= launcher.compilers(start, toolchain) if is_ours else {}
    baseline, emulate, python = CPUS[next(iter(plan.cpus))], None, None
    if "CMAKE_TOOLCHAIN_FILE" in env and baseline.qemu and can_run(baseline, system):
        emulate = emulator.write_emulator(plan, tree, toolchain)
        env["CMAKE_CROSSCOMPILING_EMULATOR"] = str(emulate)
    if spec and system.is_for_modules:
        interpreter = emulator.write_python(plan, spec, tree, toolchain)
        commands = env | ({"EMULATOR": str(emulate)} if emulate else {})
        python = pose(spec, system, tree, commands, interpreter, toolchain.link_folder)
        # By this, many packages know not to fall back to pure Python.
        env["CIBUILDWHEEL"] = "1"
    env |= _environment(row, tree, toolchain)
    if toolchain.kind in ("zig", "ndk"):
        for_sub_builds = sub_builds.write_cmake(tree, toolchain, env)
        # A row's own commands start the main build through PATH.
        if row.is_cross_built:
            (tree / "bin/cmake").unlink()
            (tree / "bin/cmake").symlink_to(for_sub_builds)
    is_from_sdist = bool(workspace.sdist)
    return Job(build, row, system, tree, root, env, toolchain, python, emulate, is_from_sdist)


def _environment(row: Row, tree: Path, toolchain: Toolchain) -> dict[str, str]:
    programs = files.fresh_folder(tree / "bin")
    for program in (packaged.cmake(), packaged.ninja(), packaged.patchelf(), *toolchain.programs):
        (programs / program.name).symlink_to(program)
    return {
        "HOME": str(files.fresh_folder(tree / "home")),
        "TMPDIR": str(files.fresh_folder(tree / "tmp")),
        "LC_ALL": "C.UTF-8",
        "TZ": "UTC",
        "PYTHONHASHSEED": "0",
        "GIT_CEILING_DIRECTORIES": str(tree),
        "CMAKE_EXECUTABLE": str(packaged.cmake()),
        "CMAKE_GENERATOR": "Ninja",
        # CMake 4 would refuse a project, or a vendored one, that asks only for an older CMake.
        "CMAKE_POLICY_VERSION_MINIMUM": "3.5",
        **dict.fromkeys(("CMAKE_BUILD_PARALLEL_LEVEL", "CROSSDOCK_JOBS"), str(jobserver.size())),
        **_from_the_row(row, programs),
    }


def _from_the_row(row: Row, *programs: Path) -> dict[str, str]:
    return {
        **sdks.environment(row),
        **{name: os.environ[name] for name in row.pass_env if name in os.environ},
        "PATH": os.pathsep.join([*map(str, programs), os.environ.get("PATH", os.defpath)]),
        **{name: sdks.expanded(value, row) for name, value in row.env.items()},
    }
