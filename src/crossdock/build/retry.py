"""What follows from a failed cross build: a second try, or advice."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from crossdock.build import emulator
from crossdock.build.backends import Backend
from crossdock.build.backends.cmake_toolchain import EMULATE_COMMANDS
from crossdock.build.job import Built, Job
from crossdock.fetch import known_packages
from crossdock.support import activity, files
from crossdock.support.errors import CommandError
from crossdock.support.jobserver import JobServer

_FOREIGN_PROGRAM = "exec format error"


def attempt(
    backend: Backend, prepare: Callable[[Path], Job], tree: Path, jobs: JobServer
) -> tuple[Job, Built]:
    job = prepare(files.fresh_folder(tree))
    while True:
        try:
            return job, _build(backend, job)
        except CommandError as error:
            if job.toolchain.kind != "zig":
                raise
            if _FOREIGN_PROGRAM not in error.output.lower():
                advice = job.toolchain.pkg_config and known_packages.advice_for(str(error))
                advice = job.system.advice(error.output) or advice
            elif EMULATE_COMMANDS in job.env or "CMAKE_CROSSCOMPILING_EMULATOR" not in job.env:
                advice = "A script starts a program of the target. Use 'builder: cibuildwheel'."
            else:
                # Not the first choice, since it breaks a command that is written in shell syntax.
                activity.step("starting again, with custom commands emulated")
                jobs.take_back(tree)  # while the record of them is still there
                job = prepare(files.fresh_folder(tree))
                job = replace(job, env={**job.env, EMULATE_COMMANDS: "1"})
                continue
            raise CommandError(f"{error}\n{advice or ''}".rstrip()) from None


def _build(backend: Backend, job: Job) -> Built:
    try:
        return backend.build(job)
    finally:
        emulator.require_fetched(job.tree)
