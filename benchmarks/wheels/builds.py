"""From source to repaired riscv64 wheels, with no tests and none of the project compiled."""

import os
import shutil
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import geometric_mean

from build import ProjectBuilder

from benchmarks import sdists
from benchmarks.timing import timed
from benchmarks.wheels.images import binfmt_entry, cibuildwheel_environment
from benchmarks.wheels.table import Row
from crossdock.fetch import packaged, python_env
from crossdock.python import sources
from crossdock.python.spec import DEFAULT, PYTHONS, PythonSpec
from crossdock.source.project import Project
from crossdock.support import files, process
from crossdock.systems import PLATFORMS

# From one C file to large C++. Each makes a wheel for every Python.
PROJECTS = {
    "markupsafe": "3.0.4",
    "yarl": "1.25.1",
    "xxhash": "4.1.0",
    "brotli": "1.2.1",
    "kiwisolver": "1.5.1",
    "contourpy": "1.4.0",
}
# A project gets the first five that it supports.
_PYTHONS = [PYTHONS[name] for name in ("3.11", "3.12", "3.13", "3.14", "3.15", "3.14t")]
PLATFORM = PLATFORMS["linux-riscv64"]
_BUILD = (sys.executable, "-m", "crossdock", "build", "--no-cache")
_ASK = """\
from build import ProjectBuilder
print(chr(0), *ProjectBuilder(".").get_requires_for_build("wheel"), sep=chr(10))"""


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--projects", nargs="+", default=PROJECTS, help="NAME or NAME==VERSION")
    parser.add_argument("--emulated", nargs="*", help="those to give cibuildwheel; by default all")


def rows(options: Namespace, scratch: Path) -> Iterator[Row]:
    emulated = options.projects if options.emulated is None else options.emulated
    if emulated and (os.geteuid() or not shutil.which("podman")):
        raise SystemExit("cibuildwheel's side needs podman and runc, and root for a binfmt entry")
    print("| Project | One wheel | Native | Five wheels | Five native | cibuildwheel, one |")
    print("|---|---|---|---|---|---|")
    one, five, against_emulation = [], [], []
    for name in options.projects:
        source = _unpacked(name, scratch)
        native = {python: _native_seconds(source, python) for python in _five(source)}
        whole, single = _crossdock_seconds(source, [*native]), _crossdock_seconds(source, [DEFAULT])
        theirs = _cibuildwheel_seconds(source) if name in emulated else None
        one.append(single / native[DEFAULT])
        five.append(sum(native.values()) / whole)
        # Its image has one Python, and its builds share nothing.
        against_emulation += [len(native) * theirs / whole] if theirs else []
        times = (single, native[DEFAULT], whole, sum(native.values()), theirs)
        print(f"| {name} | {' | '.join(f'{t:.1f} s' if t else '' for t in times)} |", flush=True)
    is_met = geometric_mean(one) <= 1
    yield Row("One wheel, against a native build", "no longer", _times(one, "as long"), is_met)
    is_met = geometric_mean(five) >= 3 and min(five) >= 1.5
    target = "3x faster, none below 1.5x"
    yield Row("Five Pythons, against five native builds", target, _times(five, "faster"), is_met)
    if ratios := against_emulation:
        work, is_met = "The same, against cibuildwheel under QEMU", geometric_mean(ratios) >= 30
        yield Row(work, "30x faster", _times(ratios, "faster"), is_met)


def first_run(_: Namespace, scratch: Path) -> Iterator[Row]:
    source = _unpacked(sdists.requirements()["levenshtein"], scratch)
    native = _native_seconds(source, DEFAULT)
    env = {"CROSSDOCK_CACHE": str(scratch / "cache")}
    ours = timed([*_BUILD, "--python", str(DEFAULT)], source, env).seconds
    measured = f"{ours / native:.1f}x: {ours:.1f} s against {native:.1f} s"
    work = "The first C++ wheel, from an empty cache"
    yield Row(work, "3.2x a native build", measured, ours <= 3.2 * native)


def _unpacked(name: str, scratch: Path) -> Path:
    source = scratch / name.partition("=")[0]
    sdists.copy(f"{name}=={PROJECTS[name]}" if name in PROJECTS else name, source)
    pythons = ", ".join(map(str, _five(source)))
    row = f"{{id: row, platform: {PLATFORM.name}, artifacts: wheel, python: [{pythons}]}}"
    (source / "matrix.yaml").write_text(f"name: timed\ngroups: [{{name: All, targets: [{row}]}}]")
    return source


def _five(source: Path) -> list[PythonSpec]:
    project = Project.read(source)
    return [python for python in _PYTHONS if project.supports(python.version)][:5]


def _native_seconds(source: Path, python: PythonSpec) -> float:
    """The machine's own compiler, with the requirements installed beforehand, and no repair."""
    host, wanted = sources.host_interpreter(python), ProjectBuilder(source).build_system_requires
    path = os.pathsep.join([str(packaged.ninja().parent), os.defpath])
    with files.scratch_folder() as scratch:
        asked, built = (shutil.copytree(source, scratch / n, symlinks=True) for n in ("a", "b"))
        first = python_env.environment(["build", *wanted], host)
        env = {"PATH": f"{first.parent}{os.pathsep}{path}"}
        more = timed([first, "-c", _ASK], asked, env).output.partition("\0")[2].strip().splitlines()
        program = python_env.environment(["build", *wanted, *more], host)
        env = {"PATH": f"{program.parent}{os.pathsep}{path}"}
        env["CMAKE_BUILD_PARALLEL_LEVEL"] = str(process.cores())
        return timed([program, "-m", "build", "--wheel", "--no-isolation"], built, env).seconds


def _crossdock_seconds(source: Path, pythons: Sequence[PythonSpec]) -> float:
    """A run that had to fetch a tool is made again."""
    command = [*_BUILD, "--python", ",".join(map(str, pythons))]
    run = timed(command, source)
    return (timed(command, source) if "first use only" in run.output else run).seconds


def _cibuildwheel_seconds(source: Path) -> float:
    python = python_env.environment(["cibuildwheel>=4.4,<5"])
    with files.scratch_folder() as scratch:
        env = cibuildwheel_environment(PLATFORM, scratch)
        env["CIBW_CONTAINER_ENGINE"] = "podman; disable_host_mount: true"
        env["CIBW_ENVIRONMENT"] = f"CMAKE_BUILD_PARALLEL_LEVEL={process.cores()}"
        # Not the project's own settings, which would run its tests and download their needs.
        (settings := scratch / "settings.toml").write_text("[tool.cibuildwheel]")
        only = f"--only={DEFAULT.abi}-manylinux_{PLATFORM.arch.machine}"
        options = (only, f"--config-file={settings}", f"--output-dir={scratch}")
        with binfmt_entry(PLATFORM):
            return timed([python, "-m", "cibuildwheel", *options], source, env).seconds


def _times(ratios: Sequence[float], word: str) -> str:
    spread = f"{min(ratios):.2f}x to {max(ratios):.2f}x"
    return f"{geometric_mean(ratios):.2f}x {word}: the geomean of {len(ratios)}, from {spread}"
