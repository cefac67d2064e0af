"""Each command on a matrix of many wheels, which are made up and not compiled."""

import shlex
import shutil
import sys
from collections.abc import Iterator
from itertools import product
from pathlib import Path

from tests.support import many_wheels
from tests.support.github import TOKEN, GitHub
from tests.support.loopback import Server
from tests.support.phones import compile_dsp
from tests.support.projects import CROSSDOCK, FIXTURES, REPOSITORY, Project

from benchmarks import projects
from benchmarks.timing import timed

PLATFORMS = (
    *(f"linux-{arch}" for arch in many_wheels.ARCHES),
    *(f"musl-{arch}" for arch in many_wheels.ARCHES[:5]),
    *("macos-arm64", "windows-x64"),
)
PYTHONS = many_wheels.PYTHONS.strip("[]").split(", ")
_COMMANDS = (
    *("workflow", "plan", "plan --json", "nox --list", "release", "nox -s release"),
    *("nox -s build(row0)", "notes", "nox -s notes", "verify dist/b1"),
    *("merge dist/b1 --out dist/merged", "nox -s merge -- dist/b1 --out dist/merged", "tag"),
    *("publish --github --dry-run", "nox -s publish -- --github --dry-run"),
    *("pages dist/site", "cache"),
)


def project_of(root: Path, packages: int, has_row_for_each: bool) -> Project:
    """Each package has 98 wheels: in a row for each platform, or in a row for each wheel."""
    project = projects.with_one_module(root)
    for number in range(packages):
        shutil.copytree(root, root / f"p{number}", ignore=shutil.ignore_patterns(".git", "p[0-9]*"))
        project.replace(f"p{number}/pyproject.toml", '"demo"', f'"demo{number}"')
    pythons = PYTHONS if has_row_for_each else [many_wheels.PYTHONS]
    rows = enumerate(product(range(packages), PLATFORMS, pythons))
    row = "{{id: row{}, source: p{}, platform: {}, python: {}, smoke: {{allow-not-run: true}}}}"
    projects.commit_with_workflow(project, (row.format(n, *settings) for n, settings in rows))
    return project


def commands(project: Project) -> Iterator[tuple[str, float]]:
    """The processor seconds of each. GitHub is a double on this machine."""
    bare, cache = project.root.with_name("bare"), project.root.with_name("cache")
    project.git("clone", "--bare", ".", bare)
    github = GitHub(bare)
    with Server(github.answer) as server:
        github.base = server.url
        env = {"CROSSDOCK_CACHE": str(cache), "GITHUB_API_URL": f"{server.url}/api/v3"}
        env |= {"GITHUB_REPOSITORY": "acme/demo", "GITHUB_TOKEN": TOKEN}
        matrix = ["--matrix", str(project.root / "matrix.yaml")]
        synthetic = [sys.executable, "-m", "benchmarks.release.synthetic", "release", *matrix]
        yield (
            "release (first, with made-up builds)",
            timed(synthetic, REPOSITORY, env).processor_seconds,
        )
        for line in _COMMANDS:
            if line.startswith("pages"):
                published = github.add("b1")
                for path in project.root.glob("dist/b1/*"):
                    published.put(path.name, path.read_bytes())
            words = shlex.split(line if line.startswith("nox") else f"crossdock {line}")
            yield line, timed([sys.executable, "-m", *words], project.root, env).processor_seconds


def others(scratch: Path) -> Iterator[tuple[str, float]]:
    """The commands that read neither a matrix nor a release."""
    root = projects.with_one_module(scratch / "new").root
    library = compile_dsp(scratch / "dsp.so", 73, FIXTURES / "scaler/dsp/scale.c")
    # The first run fetches its disassembler.
    timed([*CROSSDOCK, "inspect", library], root)
    yield "inspect", timed([*CROSSDOCK, "inspect", library], root).processor_seconds
    yield "init", timed([*CROSSDOCK, "init"], root).processor_seconds
