"""What follows from a failed cross build: a second try, or advice."""

from dataclasses import replace

from crossdock.build.job import Builder, Built, Job
from crossdock.fetch import known_packages
from crossdock.support import activity
from crossdock.support.errors import CommandError
from crossdock.toolchains.zig import EMULATE_COMMANDS

_FOREIGN_PROGRAM = "exec format error"


def attempt(builder: Builder, job: Job) -> Built:
    try:
        return builder(job)
    except CommandError as error:
        # Only our own Linux toolchain has folders of libraries, and heeds the variable.
        if not job.toolchain.library_folders:
            raise
        if _FOREIGN_PROGRAM not in error.output.lower():
            advice = known_packages.advice_for(str(error))
        elif EMULATE_COMMANDS in job.env:
            advice = "A script starts a program of the target. Use 'builder: cibuildwheel'."
        else:
            # Not the first choice, since it breaks a command that is written in shell syntax.
            activity.step("starting again, with custom commands emulated")
            return attempt(builder, replace(job, env={**job.env, EMULATE_COMMANDS: "1"}))
        raise CommandError("\n".join(filter(None, (str(error), advice)))) from None
