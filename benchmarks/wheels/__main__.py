"""From source to repaired wheel, with no tests, tools cached and none of the project compiled."""

import argparse
import os
import shutil
import signal
import sys
import tomllib
from pathlib import Path

from benchmarks import sdists
from benchmarks.timing import timed, verdict
from benchmarks.wheels.images import binfmt_entry, cibuildwheel_environment
from crossdock.fetch import packaged, python_env
from crossdock.python import sources as pythons
from crossdock.python.spec import PYTHONS
from crossdock.support import files
from crossdock.systems import PLATFORMS
from crossdock.systems.base import System


def native_seconds(source: Path) -> float:
    """The machine's own compiler, and no repair."""
    pyproject = tomllib.loads((source / "pyproject.toml").read_text())
    requires = ["build", *pyproject["build-system"]["requires"]]
    python = python_env.environment(requires, pythons.host_interpreter(PYTHONS["3.13"]))
    env = {
        "PATH": f"{packaged.ninja().parent}{os.pathsep}{os.defpath}",
        "CMAKE_BUILD_PARALLEL_LEVEL": str(len(os.sched_getaffinity(0))),
    }
    with files.scratch_folder() as scratch:
        copy = shutil.copytree(source, scratch / "source", symlinks=True)
        return timed([python, "-m", "build", "--wheel", "--no-isolation"], copy, env).seconds


def crossdock_seconds(source: Path, platform: System, cache: Path) -> float:
    command = [sys.executable, "-m", "crossdock", "build", "--no-cache", "--only", platform.name]
    return timed(command, source, {"CROSSDOCK_CACHE": str(cache)}).seconds


def cibuildwheel_seconds(source: Path, platform: System) -> float:
    python = python_env.environment(["cibuildwheel>=4.4,<5"])
    with files.scratch_folder() as scratch:
        env = cibuildwheel_environment(platform, scratch)
        env |= {"CIBW_CONTAINER_ENGINE": "podman; disable_host_mount: true", "CIBW_TEST_SKIP": "*"}
        env["CIBW_ENVIRONMENT"] = f"CMAKE_BUILD_PARALLEL_LEVEL={len(os.sched_getaffinity(0))}"
        options = [
            "--only",
            f"cp313-manylinux_{platform.arch.machine}",
            "--output-dir",
            str(scratch),
        ]
        with binfmt_entry(platform):
            return timed([python, "-m", "cibuildwheel", *options], source, env).seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--projects", nargs="+", default=["levenshtein", "awkward-cpp"])
    parser.add_argument("--platforms", nargs="+", default=["linux-riscv64", "linux-arm64"])
    options = parser.parse_args()
    if os.geteuid() or not shutil.which("podman"):
        parser.error("cibuildwheel's side needs podman and runc, and root for a binfmt entry")
    # The binfmt entry has to go however this ends.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    print("| Project | Platform | First run | crossdock | cibuildwheel | Native | 10x | 1.3x |")
    print("|---|---|---|---|---|---|---|---|")
    all_met = True
    with files.scratch_folder() as scratch:
        for number, project in enumerate(options.projects):
            source = sdists.unpack(project, scratch / project)
            native = native_seconds(source)
            for platform in map(PLATFORMS.__getitem__, options.platforms):
                # Only the first project meets an empty cache, but each needs its requirements.
                cache = scratch / f"cache-{platform.name}"
                first = crossdock_seconds(source, platform, cache)
                ours = crossdock_seconds(source, platform, cache)
                theirs = cibuildwheel_seconds(source, platform)
                beats, keeps_up = theirs >= 10 * ours, ours <= 1.3 * native
                all_met &= beats and keeps_up
                print(
                    f"| {project} | {platform.name} | {'-' if number else f'{first:.0f} s'} "
                    f"| {ours:.1f} s | {theirs:.0f} s | {native:.1f} s "
                    f"| {theirs / ours:.1f}x {verdict(beats)} "
                    f"| {ours / native:.2f}x {verdict(keeps_up)} |",
                    flush=True,
                )
    if not all_met:
        raise SystemExit("a target was missed")


if __name__ == "__main__":
    main()
