"""Wheels from setuptools, which takes its compiler from the Python that runs it."""

import re
from collections.abc import Iterator
from pathlib import Path

from crossdock.build.backends import pep517
from crossdock.build.job import Built, Job
from crossdock.build.rows import RowPlan
from crossdock.support import files, process
from crossdock.support.errors import CommandError

# What it prints for an extension that is marked optional.
_LEFT_OUT = re.compile(r'(?:building extension "|optional Rust extension )([^"\s]+)"? failed')


def refusals(plan: RowPlan, source: Path) -> Iterator[tuple[str, str]]:
    return pep517.refusals(plan, source)


def build(job: Job) -> Built:
    # It would ship what an earlier build left there, and take old objects for current ones.
    for pattern in ("lib", "lib.*", "temp.*", "bdist.*"):
        for leftover in list(job.source.glob(f"build/{pattern}/")):
            files.remove(leftover)
    built, output = pep517.call_hooks(job, {})
    if failed := _LEFT_OUT.search(output):
        raise CommandError(f"{failed[1]} did not compile\n{process.excerpt(output)}", output)
    return pep517.requiring_machine_code(job, built, output)
