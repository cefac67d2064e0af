"""Builds the library and the C test programs with the machine's compiler."""

import os
import subprocess
import sys
from functools import cache
from pathlib import Path

import cmake
import ninja

SOURCE = Path(__file__).resolve().parents[1]
BUILDS = SOURCE / "build" / "tests"  # kept, so that the next run compiles only what changed
CMAKE = Path(cmake.CMAKE_BIN_DIR, "cmake")
GENERATOR = ["-GNinja", f"-DCMAKE_MAKE_PROGRAM={Path(ninja.BIN_DIR, 'ninja')}"]
CC = os.environ.get("CC", "cc")

FLAGS = {
    "release": [],
    "address": ["-O1", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"],
    "thread": ["-O1", "-fsanitize=thread"],
}


def run(*command, code=0, **variables):
    """Run a command with extra environment variables, and require its exit code."""
    result = subprocess.run(
        list(map(str, command)),
        env=os.environ | variables,
        capture_output=True,
        text=True,
        timeout=900,
    )
    assert result.returncode == code, f"{command}\n{result.stdout}\n{result.stderr}"
    return result


@cache
def build(kind):
    """The build folder for one of FLAGS. It has `bin/` and `lib/`."""
    folder = BUILDS / kind
    options = ["-DEDGEQUANT_WERROR=ON"]
    if FLAGS[kind]:
        options = [f"-DCMAKE_C_FLAGS={' '.join(FLAGS[kind])}", "-DCMAKE_BUILD_TYPE=None"]
    run(CMAKE, "-S", SOURCE, "-B", folder, *GENERATOR, *options)
    run(CMAKE, "--build", folder)
    return folder


def program(name, kind="release", *sources):
    """Compile `programs/<name>.c` against a build."""
    folder = build(kind)
    libraries = [f"-L{folder}/lib", f"-Wl,-rpath,{folder}/lib", "-ledgequant", "-lm", "-pthread"]
    includes = [f"-I{SOURCE}/include", f"-I{SOURCE}/src"]
    source = SOURCE / "tests" / "programs" / f"{name}.c"
    flags = ["-Wall", "-Wextra", "-Werror", *FLAGS[kind]]
    run(CC, *flags, *includes, source, *sources, "-o", folder / name, *libraries)
    return folder / name


@cache
def package():
    """A folder to import edgequant from: the Python sources beside a fresh library."""
    folder = BUILDS / "python"
    run(CMAKE, "--install", build("release"), "--component", "wheel", "--prefix", folder)
    for source in (SOURCE / "python" / "edgequant").iterdir():
        link = folder / "edgequant" / source.name
        if source.name != "__pycache__" and not link.is_symlink():
            link.symlink_to(os.path.relpath(source, link.parent))
    return folder


def python(*arguments, **options):
    """Run a new interpreter that imports the package under test."""
    return run(sys.executable, *arguments, PYTHONPATH=str(package()), **options)
