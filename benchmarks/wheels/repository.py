"""This repository's own release, from a fresh clone, beside that of the last released commit."""

import os
import sys
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from benchmarks.timing import Timed, timed
from benchmarks.wheels.table import Row
from crossdock.support import process

REPOSITORY = Path(__file__).parents[2]
_RELEASED = "2a8ba8ff6efd823853bd4ea5d8b99c22094c9f19"  # b127


def cold_release(folder: Path, commit: str = "HEAD") -> tuple[Timed, Path, dict[str, str]]:
    """Also gives the clone, and the variables for running it again."""
    clone, env = folder / "clone", {"CROSSDOCK_CACHE": str(folder / "cache")}
    # As a user has it: the machine's own Python, which has pip.
    env["PATH"] = f"{sys.base_prefix}/bin{os.pathsep}{os.defpath}"
    process.run(["git", "clone", REPOSITORY, clone])
    process.run(["git", "reset", "--hard", commit], cwd=clone)
    cold = timed([clone / "noxw", "-s", "release"], clone, env | {"PIP_NO_CACHE_DIR": "1"})
    return cold, clone, env


def rows(_: Namespace, scratch: Path) -> Iterator[Row]:
    ours, clone, env = cold_release(scratch / "ours")
    again = timed([clone / ".venv/bin/crossdock", "release"], clone, env).seconds
    yield Row("This repository, unchanged", "under 2 s", f"{again:.1f} s", again < 2)
    theirs = cold_release(scratch / "released", _RELEASED)[0].seconds
    measured = f"{ours.seconds:.0f} s against {theirs:.0f} s"
    yield Row("This repository, cold", "no slower than b127", measured, ours.seconds <= theirs)
