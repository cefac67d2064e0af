"""Where a file goes in a grid of platforms by Pythons.

A wheel's column follows from its tags, so one that serves several Pythons is still one cell.
"""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

lazy from crossdock.build.rows import Build

MOST_LISTED = 16


@dataclass(frozen=True, order=True)
class Column:
    order: tuple[int, ...]
    heading: str
    meaning: str = ""  # where the heading needs explaining


ARCHIVE, SDIST = Column((4,), "archive"), Column((5,), "sdist")


def of_file(name: str, kind: str = "wheel") -> Column:
    if kind != "wheel":
        return SDIST if kind == "sdist" else ARCHIVE
    return _of_tags(*name.split("-")[-3:-1])


def of_build(build: Build) -> dict[str, Column]:
    """For each file that it is planned to make, apart from companions and symbols."""
    kinds = build.plan.main_files
    return {name: of_file(name, kinds[name]) for name in build.file_names if name in kinds}


@cache
def _of_tags(python: str, abi: str) -> Column:
    tag = re.search(r"([a-z]+)3(\d*)", python)
    if not tag:
        return Column((3,), python)
    minor, version = int(tag[2] or 0), f"3.{tag[2]}".rstrip(".")
    if tag[1] == "py":
        which = f"Python {version} and later" if minor else "every Python 3"
        return Column((2, minor), tag[0], f"one wheel for {which}")
    if tag[1] != "cp":
        return Column((3, minor), tag[0], f"PyPy {version}" * (tag[1] == "pp"))
    if "abi3t" in abi:
        meaning = f"one abi3t wheel for Python {version} and later, free-threaded too"
        return Column((1, minor, 1), f"{version}+t", meaning)
    if abi == "abi3":
        meaning = f"one abi3 wheel for Python {version} and later"
        return Column((0, minor, 1), f"{version}+", meaning)
    is_free_threaded = abi.endswith("t")
    return Column((is_free_threaded, minor, 0), version + "t" * is_free_threaded)


def needs_grid(rows: Iterable[Iterable[str]]) -> bool:
    """Whether rows with these file names have too many wheels to list them one by one."""
    counts = Counter(
        (number, name.partition("-")[0])
        for number, names in enumerate(rows)
        for name in names
        if name.endswith(".whl")
    )
    return counts.total() > min(len(counts), MOST_LISTED)
