"""Lets a build run what it built, for try_run, code generators and CTest.

They run on the baseline CPU, so that a probe cannot find features that users lack.
"""

import shlex
from pathlib import Path

from crossdock.plan import RowPlan
from crossdock.platforms import CPUS
from crossdock.python.target_root import TargetRoot, target_root
from crossdock.runners.selection import can_run, runner_for
from crossdock.support import files
from crossdock.support.cache import store
from crossdock.toolchains.toolchain import Toolchain

_PROGRAM = Path("/a-built-program")
_MAGIC = {"linux": r"\177E", "windows": "MZ"}  # how a program's file starts


def emulator_environment(row: RowPlan, tree: Path, toolchain: Toolchain) -> dict[str, str]:
    magic = _MAGIC.get(row.platform.family)
    if not (magic and toolchain.cmake_file and can_run(CPUS[next(iter(row.cpus))], row.platform)):
        return {}
    start = _start(row, toolchain, target_root(row.platform), _PROGRAM)
    script = f"""\
program=$1
shift
# CMake also starts scripts and the build's own Python through here.
case $(realpath "$program") in {shlex.quote(str(tree))}/*) ;; *) exec "$program" "$@" ;; esac
[ "$(head -c 2 "$program")" = "$(printf '{magic}')" ] || exec "$program" "$@"
{start.replace(str(_PROGRAM), '"$program"')} "$@\""""
    return {"CMAKE_CROSSCOMPILING_EMULATOR": str(files.write_script(tree / "emulate", script))}


def target_pythons(row: RowPlan, tree: Path, toolchain: Toolchain) -> dict[str, Path]:
    is_cross_built = row.platform.family == "linux" and row.row.builder == "cmake"
    if not (is_cross_built and row.wheels and row.project and row.project.has_extensions):
        return {}
    bytecode = shlex.quote(f"pycache_prefix={store.bytecode()}")
    scripts = {}
    for version in row.pythons:
        root = target_root(row.platform, version)
        script = f'{_start(row, toolchain, root, root.python)} -X {bytecode} "$@"'
        scripts[version] = files.write_script(tree / f"target-python{version}", script)
    return scripts


def _start(row: RowPlan, toolchain: Toolchain, root: TargetRoot, program: Path) -> str:
    command = runner_for(CPUS[next(iter(row.cpus))], row.platform, root).command(program)
    libraries = shlex.quote(":".join(map(str, toolchain.library_folders)))
    return (
        f"export LD_LIBRARY_PATH={libraries}${{LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}}\n"
        f"exec {shlex.join(map(str, command))}"
    )
