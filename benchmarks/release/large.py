"""Each command on a project with ten times this one's files and commits, and as many rows."""

import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.timing import timed
from crossdock.support import files, process

FILES, COMMITS, ROWS = 7000, 1100, 12
_NOXFILE = 'from crossdock import sessions\n\nsessions.register("matrix.yaml")\n'


def grow(project: Path) -> None:
    """Only the pipeline's own work grows: each row still compiles two small files."""
    for number in range(FILES):
        files.write_atomically(project / f"data/{number % 80}/{number}.txt", os.urandom(1500).hex())
    (project / "noxfile.py").write_text(_NOXFILE)
    with (project / "matrix.yaml").open("a") as matrix:
        matrix.write("ci: {crossdock: 'crossdock @ git+https://example.org/crossdock@1a2b3c4'}\n")
    author = "Benchmark <benchmark@example.org>"
    history = "".join(
        f"commit refs/heads/main\ncommitter {author} {10**9 + n} +0000\ndata 7\nfix: it\n"
        + "from refs/heads/main^0\n" * (n == 0)
        for n in range(COMMITS)
    )
    subprocess.run(
        ["git", "fast-import", "--quiet"], input=history.encode(), cwd=project, check=True
    )


def commands(project: Path, cache: Path) -> Iterator[tuple[str, float]]:
    def seconds(line: str) -> float:
        env = {"CROSSDOCK_CACHE": str(cache), "GITHUB_REPOSITORY": "example/summer"}
        return timed(
            [sys.executable, "-m", *line.split()], project, env | {"GITHUB_TOKEN": ""}
        ).seconds

    yield "workflow", seconds("crossdock workflow")
    author = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.org"]
    for command in (["add", "."], [*author, "commit", "-m", "Grow"]):
        process.run(["git", *command], cwd=project)
    tag = f"b{COMMITS + 2}"
    seconds("crossdock release --only row0")
    for line in (
        *(
            "crossdock plan",
            "nox --list",
            "crossdock release",
            "crossdock release",
            "nox -s release",
        ),
        *("nox -s build(row1)", "nox -s smoke(row1)", "crossdock notes"),
        *(f"crossdock verify dist/{tag}", f"crossdock merge dist/{tag} --out dist/merged"),
        *("crossdock publish --github --dry-run", "crossdock cache", "crossdock tag"),
    ):
        yield line.removeprefix("crossdock "), seconds(line)
