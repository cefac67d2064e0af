"""Lets a build run what it built, for try_run, code generators and CTest.

They run on the baseline CPU, so that a probe cannot find features that users lack.
"""

import shlex
from pathlib import Path

from crossdock.build.rows import RowPlan
from crossdock.hardware.architectures import CPUS
from crossdock.python import from_source, sources
from crossdock.python.spec import PythonSpec
from crossdock.python.target_root import TargetRoot, program_root
from crossdock.runners.selection import runner_for
from crossdock.support import files
from crossdock.support.cache import store
from crossdock.systems import host_platform
from crossdock.toolchains import scripts
from crossdock.toolchains.toolchain import Toolchain

_PROGRAM = Path("/a-built-program")
# A sub-build may have made it. These bytes are an ELF file's architecture.
_IF_FOR_THIS_MACHINE = 'cmp -s -i 18 -n 2 "$program" /bin/sh && exec "$program" "$@"'


def write_emulator(row: RowPlan, tree: Path, toolchain: Toolchain) -> Path:
    """A command that takes a program and its arguments."""
    start = _start(row, toolchain, program_root(row.system, row.root_python), _PROGRAM)
    script = f"""\
program=$1
shift
# CMake also starts scripts and the build's own Python through here.
case $(realpath "$program") in {shlex.quote(str(tree))}/*) ;; *) exec "$program" "$@" ;; esac
case $(head -c 2 "$program") in ?E | MZ) ;; *) exec "$program" "$@" ;; esac
{"" if row.system.arch == host_platform().arch else _IF_FOR_THIS_MACHINE}
{start.replace(str(_PROGRAM), '"$program"')} "$@\""""
    return files.write_script(tree / "emulate", script)


def write_python(row: RowPlan, python: PythonSpec, tree: Path, toolchain: Toolchain) -> Path | None:
    """A command that starts the target's own, if there is one."""
    if sources.absence(row.system, python):
        return None
    root, bytecode = program_root(row.system, python), shlex.join(store.bytecode_options())
    script = f'{_start(row, toolchain, root, root.python)} {bytecode} "$@"'
    if row.system.compiles_python:  # few builds start it
        entry = from_source.entry(row.system, python)
        script = (
            f"{scripts.provide(entry, from_source.prefix, row.system.name, str(python))}\n{script}"
        )
    return files.write_script(tree / "target-python", script)


def _start(row: RowPlan, toolchain: Toolchain, root: TargetRoot, program: Path) -> str:
    command = runner_for(CPUS[next(iter(row.cpus))], row.system, root).command(program)
    libraries = shlex.quote(":".join(map(str, toolchain.library_folders)))
    return (
        f"export LD_LIBRARY_PATH={libraries}${{LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}}\n"
        f"exec {shlex.join(map(str, command))}"
    )
