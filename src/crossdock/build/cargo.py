"""Gives Rust to the build of a project that has crates, whichever back end then runs cargo."""

import os
import shlex
from collections.abc import Iterator
from dataclasses import replace

from crossdock.build.job import Job
from crossdock.build.rows import RowPlan
from crossdock.support import files
from crossdock.support.errors import CrossdockError
from crossdock.systems import host_platform
lazy from crossdock.fetch import crates
lazy from crossdock.fetch.rust import for_target
lazy from crossdock.toolchains import rust as commands


def refusals(plan: RowPlan) -> Iterator[tuple[str, str]]:
    row, system, project = plan.row, plan.system, plan.project
    if not (plan.wheels and row.is_cross_built and project and project.needs_rust):
        return
    if system.is_portable and project.backend == "maturin":
        yield "platform", "maturin's wheels hold machine code; name a platform such as linux-x64"
    elif not system.is_portable and not system.rust_target:
        yield "platform", f"Rust is not cross-built for {system.name}; use 'builder: cibuildwheel'"
    elif not system.is_portable and row.toolchain.lower() not in ("zig", "host"):
        yield "toolchain", "cargo cannot read a CMake toolchain file; use 'toolchain: zig'"


def with_rust(job: Job) -> tuple[Job, dict[str, str]]:
    """Also gives Rust's version, for the manifest."""
    project = job.build.plan.project
    if not project or not (project.needs_rust or project.cargo_manifests):
        return job, {}
    is_sdist = "sdist" in job.build.kinds
    if not (project.needs_rust if is_sdist else job.system.rust_target):
        return job, {}
    folder = files.fresh_folder(job.tree / "rust")
    job = replace(job, env={**job.env, "PATH": f"{folder}/bin{os.pathsep}{job.env['PATH']}"})
    # An sdist needs only cargo, so it shares the Rust of the wheel that will be built from it.
    like, host = job.build.plan.wheel_row, host_platform()
    target = (like.system if is_sdist and like else job.system).rust_target or host.rust_target
    try:
        rust = for_target(target, host.arch, job.source, job.tree)
        manifests = [name for name in project.cargo_manifests if (job.source / name).is_file()]
        config = manifests and crates.vendor(rust, job.source, manifests, job.tree / "crates")
    except CrossdockError as error:
        if project.needs_rust:
            raise
        # Many a C library has a Cargo.toml that its wheel never uses.
        for name in ("cargo", "rustc"):
            files.write_script(
                folder / "bin" / name, f"echo error: {shlex.quote(str(error))} >&2; exit 1"
            )
        return job, {}
    env = commands.write_commands(rust, folder, job.tree, config or "")
    env |= {} if is_sdist else _for_the_target(job, target)
    return replace(job, env={**env, **job.env}), {"rustc": rust.version}


def _for_the_target(job: Job, target: str) -> dict[str, str]:
    env, host = {"CARGO_BUILD_TARGET": target}, host_platform()
    if target != host.rust_target:
        # Build scripts and procedural macros run here, where there may be no compiler but ours.
        own = host.toolchain(files.fresh_folder(job.tree / "rust/host"), job.tree)
        env |= commands.compiler_variables(host.rust_target, own.env)
        env["PKG_CONFIG_ALLOW_CROSS"] = "1"
    env |= commands.compiler_variables(target, job.env)
    if job.toolchain.kind == "zig":
        # Lines for a backtrace. Our linker moves them out of the binary, as it does C's.
        env["CARGO_PROFILE_RELEASE_DEBUG"] = "1"
    if job.python:
        # PyO3 would ask the build's Python, which has its own pointer size.
        spec = job.python.spec
        settings = {
            "implementation": "CPython",
            "version": spec.version,
            "shared": "true",
            "pointer_width": job.system.arch.bits,
            "build_flags": "Py_GIL_DISABLED" if spec.threading else "",
            "suppress_build_script_link_lines": "true",
            "ext_suffix": job.system.module_suffixes(spec.abi)[0],
        }
        path = job.tree / "rust/pyo3.txt"
        path.write_text("".join(f"{name}={value}\n" for name, value in settings.items()))
        env["PYO3_CONFIG_FILE"] = str(path)
    return env
