"""Times the release of a fresh clone of this repository, and the pipeline on large inputs."""

import argparse
import re
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.release import large, many_wheels
from benchmarks.timing import timed, verdict
from benchmarks.wheels.repository import REPOSITORY, cold_release
from crossdock.support import activity, files, process

CROSSDOCK = [sys.executable, "-m", "crossdock"]
# Prints the peak memory of the pipeline's own process, not of the programs that it starts.
MEASURED = (
    "import resource, sys; from crossdock.cli import invoke; status = invoke(sys.argv[1:]); "
    "print('peak', resource.getrusage(resource.RUSAGE_SELF).ru_maxrss); sys.exit(status)"
)
Result = tuple[str, str, str, bool | None]


def whole_matrix(scratch: Path) -> Iterator[Result]:
    cold, clone, env = cold_release(scratch)
    finishes = [float(at) for at in re.findall(r"([\d.]+)s \S+: done", cold.output)]
    # The lines' clock starts after the set-up, and stops just before the end.
    first = cold.seconds - max(finishes) + min(finishes)
    yield "Fresh clone, empty cache", "600 s", f"{cold.seconds:.0f} s", cold.seconds <= 600
    yield "Its first finished row", "120 s", f"{first:.0f} s", first <= 120

    release: process.Command = [clone / ".venv/bin/crossdock", "release"]
    uncached = timed([*release, "--no-cache"], clone, env)
    busy = f"{uncached.busy:.0%} busy for {uncached.seconds:.0f} s"
    yield "Tools cached, `--no-cache`", "85% busy", busy, uncached.busy >= 0.85
    unchanged = timed(release, clone, env).seconds
    yield "Nothing changed", "2 s", f"{unchanged:.1f} s", unchanged <= 2
    kernel = min(clone.glob("native/src/x86/*avx2*.c"))
    for case in ("One kernel file changed", "The same file changed again"):
        with kernel.open("a") as stream:
            stream.write(f"int edit_at_{kernel.stat().st_size}(void) {{ return 1; }}\n")
        share = (seconds := timed(release, clone, env).seconds) / uncached.seconds
        yield case, "half of `--no-cache`", f"{seconds:.0f} s, {share:.0%}", share <= 1 / 2


def planning(scratch: Path) -> Iterator[Result]:
    project = _copy_of_fixture(scratch / "planned")
    for count, target in ((30, 0.4), (1000, 2)):
        rows = [f"{{id: row{n}, platform: linux-x64, artifacts: archive}}" for n in range(count)]
        _set_rows(project, rows)
        seconds = min(timed([*CROSSDOCK, "plan"], project).seconds for _ in range(5))
        yield f"`plan`, {count} rows", f"{target} s", f"{seconds:.2f} s", seconds <= target


def packing(scratch: Path) -> Iterator[Result]:
    project = _copy_of_fixture(scratch / "packed")
    fill = "dd if=/dev/urandom of={output}/data bs=1M count=2048"
    row = f"{{id: big, platform: any, artifacts: archive, builder: command, commands: '{fill}'}}"
    _set_rows(project, [row])
    env = {"CROSSDOCK_CACHE": str(scratch / "big-cache")}
    output = timed([sys.executable, "-c", MEASURED, "release"], project, env).output
    megabytes = int(output.split()[-1]) * 1024 / 1e6
    yield "Own memory, packing 2 GiB", "200 MB", f"{megabytes:.0f} MB", megabytes < 200


def large_project(scratch: Path) -> Iterator[Result]:
    project = _copy_of_fixture(scratch / "large")
    settings = "platform: linux-x64, artifacts: archive, smoke: {cpus: x86-64}"
    _set_rows(project, [f"{{id: row{n}, {settings}}}" for n in range(large.ROWS)])
    large.grow(project)
    for line, seconds in large.commands(project, scratch / "cache"):
        yield f"`{line}`", "", f"{seconds:.1f} s", None


def large_matrix(scratch: Path) -> Iterator[Result]:
    """Ten times the wheels may take ten times the processor seconds, and no more."""
    shapes = {"few": (1, False), "many": (10, False), "apart": (10, True)}
    few, many, apart = (
        dict(many_wheels.commands(many_wheels.project_of(scratch / name / "demo", *shape)))
        for name, shape in shapes.items()
    )
    for line, least in few.items():
        measured = f"{least:.2f} s; {many[line]:.2f} s; in 980 rows, {apart[line]:.2f} s"
        is_met = max(many[line], apart[line]) <= 10 * least
        yield f"`{line}`, 98 and 980 wheels", "at most 10x", measured, is_met
    for line, seconds in many_wheels.others(scratch):
        yield f"`{line}`", "", f"{seconds:.2f} s", None


def _copy_of_fixture(folder: Path) -> Path:
    shutil.copytree(REPOSITORY / "tests/fixtures/summer", folder)
    author = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.org"]
    for command in (["init", "-b", "main"], ["add", "."], [*author, "commit", "-m", "Start"]):
        process.run(["git", *command], cwd=folder)
    return folder


def _set_rows(project: Path, rows: list[str]) -> None:
    head = (project / "matrix.yaml").read_text().partition("      - ")[0]
    (project / "matrix.yaml").write_text(head + "".join(f"      - {row}\n" for row in rows))


def main() -> None:
    every = (whole_matrix, planning, packing, large_project, large_matrix)
    parts = {part.__name__: part for part in every}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    print("| Case | Target | Measured | |\n|---|---|---|---|")
    for name in parser.parse_args().parts:
        log = REPOSITORY / f"build/bench-{name}.log"
        with files.scratch_folder() as scratch, activity.reporting(print, log):
            for case, target, measured, met in parts[name](scratch):
                result = "" if met is None else verdict(met)
                print(f"| {case} | {target} | {measured} | {result} |", flush=True)


if __name__ == "__main__":
    main()
