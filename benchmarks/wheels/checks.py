"""spglib's own tests on both riscv64 CPU models: one after the other, and side by side."""

import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path

from benchmarks import sdists
from benchmarks.timing import timed
from benchmarks.wheels.table import Row

_CROSSDOCK = (sys.executable, "-m", "crossdock")
_MATRIX = """\
name: spglib
groups:
  - name: All
    targets:
      - id: row
        platform: linux-riscv64
        artifacts: wheel
        python: 3.13
        smoke:
          wheel: pytest {{project}}/test/functional/python/{tests}
          extras: test
          timeout: 7200
"""


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--test-file", default="", help="one of spglib's; by default all are run")


def rows(options: Namespace, scratch: Path) -> Iterator[Row]:
    source = sdists.copy("spglib==2.8.0", scratch / "spglib")
    (source / "matrix.yaml").write_text(_MATRIX.format(tests=options.test_file))
    timed([*_CROSSDOCK, "build"], source)
    timed([*_CROSSDOCK, "shell", "row", "--", "pytest", "--version"], source)  # fetches the tools
    ours = timed([*_CROSSDOCK, "smoke"], source)
    one_core = ("taskset", "--cpu-list", str(min(os.sched_getaffinity(0))))
    serial = timed([*one_core, *_CROSSDOCK, "smoke"], source).seconds
    ratio = serial / ours.seconds
    measured = (
        f"{ratio:.1f}x faster: {ours.seconds:.0f} s against {serial:.0f} s, "
        f"with the cores {ours.busy:.0%} busy"
    )
    work = f"spglib's {options.test_file or 'tests'} on two CPU models"
    yield Row(work, "3x faster than serial", measured, ratio >= 3)
