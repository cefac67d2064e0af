"""How many of the wheels that popular packages publish are planned by `init` alone."""

import argparse
import random
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import yaml
from packaging.tags import Tag
from packaging.utils import parse_wheel_filename
from unearth import PackageFinder

from benchmarks import packages
from crossdock import pipeline
from crossdock.build.rows import RowPlan
from crossdock.init.writing import write_files
from crossdock.plan import make_plan
from crossdock.python.spec import PYTHONS, PythonSpec

_SHARE = 0.9
_MOST_FAILURES = 1 / 12
type Wheel = tuple[str, str]  # its ABI, and its platform with no version


def _wheel(tags: Iterable[Tag]) -> Wheel | None:
    """None unless it is for CPython 3.11 or later."""
    tag = min(tags, key=str)
    minor = re.fullmatch(r"cp3(\d+)t?", tag.abi)
    if not (tag.abi.startswith("abi3") or (minor and int(minor[1]) >= 11)):
        return None
    return tag.abi, re.sub(r"(?<=manylinux)\d+|(_\d+)+(?=_[a-z])", "", tag.platform)


def published(name: str, version: str) -> set[Wheel]:
    finder = PackageFinder(only_binary=[":all:"], ignore_compatibility=True)
    names = (package.link.filename for package in finder.find_matches(f"{name}=={version}"))
    return set(filter(None, (_wheel(parse_wheel_filename(name)[3]) for name in names)))


def planned(source: Path) -> Iterator[tuple[Wheel, tuple[RowPlan, PythonSpec]]]:
    list(write_files(source, None))
    for row in make_plan(source / "matrix.yaml").rows:
        for name, pythons in row.wheels.items() if row.row.is_cross_built else ():
            tags = parse_wheel_filename("-".join(["a", "1", *name.split("-")[2:]]))[3]
            if not row.disabled and (wheel := _wheel(tags)):
                yield wheel, (row, (row.tested_in(pythons) or pythons)[0])


def release(source: Path, row: RowPlan, python: PythonSpec, with_tests: bool) -> str:
    matrix = source / "matrix.yaml"
    if not with_tests:
        text = yaml.load(matrix.read_text(), yaml.BaseLoader)
        for part in (text.get("defaults", {}), *(r for g in text["groups"] for r in g["targets"])):
            part.pop("smoke", None)
        (matrix := source / "imports.yaml").write_text(yaml.safe_dump(text))
    outcome = pipeline.release(make_plan(matrix), [row.id], pythons=[str(python)])
    [result] = (done.result for build, done in outcome.builds.items() if build.pythons)
    return result.verified or "" if outcome.passed else f"**fails**: {result.reason}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--packages", nargs="+", default=packages.PACKAGES.split())
    parser.add_argument("--sample", type=int, default=0, help="release so many, at random")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--imports-only", action="store_true", help="skip the projects' tests")
    options = parser.parse_args()
    print("| Package | Published | Planned | Not planned |\n|---|---|---|---|")
    total, both = 0, list[tuple[Path, RowPlan, PythonSpec]]()
    for name in options.packages:
        source, version = packages.fetch(name, packages.FOLDER / "planned")
        theirs, ours = published(name, version), dict(planned(source))
        total += len(theirs)
        both += [(source, *ours[wheel]) for wheel in sorted(theirs & ours.keys())]
        abis = {"abi3", "abi3t", *(python.abi for python in PYTHONS.values())}
        lacking = {platform if abi in abis else abi for abi, platform in theirs - ours.keys()}
        counts = f"{len(theirs)} | {len(theirs & ours.keys())}"
        print(f"| {name} {version} | {counts} | {', '.join(sorted(lacking))} |", flush=True)
    print(f"\n{len(both)} of {total} planned: {len(both) / total:.0%}\n")
    failures = 0
    for source, row, python in random.Random(options.seed).sample(both, options.sample):
        failures += "**" in (result := release(source, row, python, not options.imports_only))
        print(f"{source.name}, {row.id}, {python}: {result}", flush=True)
    sys.exit(len(both) < _SHARE * total or failures > _MOST_FAILURES * options.sample)


if __name__ == "__main__":
    main()
