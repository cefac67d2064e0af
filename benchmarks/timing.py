"""Timing a whole command, and printing a row of results."""

import os
import resource
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from crossdock.support import process


@dataclass(frozen=True)
class Timed:
    seconds: float
    busy: float  # the share of all cores that worked meanwhile
    output: str

    @property
    def processor_seconds(self) -> float:
        return self.busy * self.seconds * len(os.sched_getaffinity(0))


def timed(command: process.Command, cwd: Path, env: Mapping[str, str] | None = None) -> Timed:
    started, used = time.monotonic(), _processor_seconds()
    # As installed for a user, who does not compile crossdock's modules on each run.
    env = {**os.environ, "PYTHONDONTWRITEBYTECODE": "", **(env or {})}
    output = process.run(command, cwd=cwd, env=env).output
    seconds = time.monotonic() - started
    busy = (_processor_seconds() - used) / seconds / len(os.sched_getaffinity(0))
    return Timed(seconds, busy, output)


def verdict(met: bool) -> str:
    return "met" if met else "MISSED"


def _processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
