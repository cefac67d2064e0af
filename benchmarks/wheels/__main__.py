"""What a maintainer waits for, each beside what it would otherwise take. Fails on a miss."""

import argparse
import signal
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.timing import verdict
from benchmarks.wheels import builds, checks, repository, workflow
from benchmarks.wheels.table import Row
from crossdock.support import activity, files


def workflow_rows(*_: object) -> Iterator[Row]:
    both = workflow.compare()
    ours, theirs = both.packed.billed_minutes, both.by_row.billed_minutes
    measured = (
        f"{ours} billed minutes against {theirs}; "
        f"{both.packed.seconds:.0f} s against {both.by_row.seconds:.0f} s"
    )
    yield Row(f"The workflow for {both.wheels} wheels", "a third", measured, 3 * ours <= theirs)


PARTS: dict[str, Callable[[argparse.Namespace, Path], Iterator[Row]]] = {
    "builds": builds.rows,
    "first-run": builds.first_run,
    "tests": checks.rows,
    "workflow": workflow_rows,
    "repository": repository.rows,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    builds.add_options(parser)
    checks.add_options(parser)
    options, rows = parser.parse_args(), list[Row]()
    # The binfmt entry has to go however this ends.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    for name in options.parts:
        log = repository.REPOSITORY / f"build/bench-{name}.log"
        with files.scratch_folder() as scratch, activity.reporting(lambda _: None, log):
            for row in PARTS[name](options, scratch):
                print(f"{row.work}: {row.measured}", file=sys.stderr, flush=True)
                rows.append(row)
    print("\n| Work | Target | Measured | |\n|---|---|---|---|")
    for row in rows:
        print(f"| {row.work} | {row.target} | {row.measured} | {verdict(row.is_met)} |")
    if not all(row.is_met for row in rows):
        raise SystemExit("a target was missed")


if __name__ == "__main__":
    main()
