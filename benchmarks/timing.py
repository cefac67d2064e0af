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


def timed(command: process.Command, cwd: Path, env: Mapping[str, str] | None = None) -> Timed:
    started, used = time.monotonic(), _processor_seconds()
    output = process.run(command, cwd=cwd, env={**os.environ, **(env or {})}).output
    seconds = time.monotonic() - started
    busy = (_processor_seconds() - used) / seconds / len(os.sched_getaffinity(0))
    return Timed(seconds, busy, output)


def verdict(met: bool) -> str:
    return "met" if met else "MISSED"


def _processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
