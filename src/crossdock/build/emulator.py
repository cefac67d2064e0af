"""Lets a build run what it built, for try_run, code generators and CTest.

They run on the baseline CPU, so that a probe cannot find features that users lack.
"""

import os
import shlex
from contextlib import suppress
from pathlib import Path

from crossdock.build.rows import RowPlan
from crossdock.hardware.architectures import CPUS
from crossdock.python import from_source, sources
from crossdock.python.spec import PythonSpec
from crossdock.python.target_root import program_root
from crossdock.runners.selection import runner_for
from crossdock.support import environment, files
from crossdock.support.cache import store
from crossdock.support.errors import ToolError
from crossdock.systems import PLATFORMS, host_platform
from crossdock.toolchains import scripts
from crossdock.toolchains.toolchain import Toolchain

_FAILURE = "emulator-failure"
_PROGRAM = Path("/a-built-program")
# A sub-build may have made it. These bytes are an ELF file's architecture.
_IF_FOR_THIS_MACHINE = 'cmp -s -i 18 -n 2 "$program" /bin/sh && exec "$program" "$@"'


class _NotFetchedError(Exception):
    pass


def write_emulator(row: RowPlan, tree: Path, toolchain: Toolchain) -> Path:
    """A command that takes a program and its arguments."""
    start = _start(row, toolchain, tree / "start-program", row.root_python)
    script = f"""\
program=$1
shift
# CMake also starts scripts and the build's own Python through here.
case $(realpath "$program") in {shlex.quote(str(tree))}/*) ;; *) exec "$program" "$@" ;; esac
case $(head -c 2 "$program") in ?E | MZ) ;; *) exec "$program" "$@" ;; esac
{"" if row.system.arch == host_platform().arch else _IF_FOR_THIS_MACHINE}
{start}"""
    return files.write_script(tree / "emulate", script)


def write_python(row: RowPlan, python: PythonSpec, tree: Path, toolchain: Toolchain) -> Path | None:
    """A command that starts the target's own, if there is one."""
    if sources.absence(row.system, python):
        return None
    script = _start(row, toolchain, tree / "start-python", python, of_python=True)
    if row.system.compiles_python:  # few builds start it
        entry = from_source.entry(row.system, python)
        script = (
            f"{scripts.provide(entry, from_source.prefix, row.system.name, str(python))}\n{script}"
        )
    return files.write_script(tree / "target-python", script)


def require_fetched(tree: Path) -> None:
    """A probe would take an emulator that could not be fetched for a missing feature."""
    if (tree / _FAILURE).exists():
        raise ToolError(files.lenient_text(tree / _FAILURE).strip().removeprefix("error: "))


def write_start(path: str, platform: str, cpu: str, python: str, of_python: str) -> None:
    """Fetch what runs the target's `$program` or its Python, and write the code that starts it."""
    system = PLATFORMS[platform]
    root = program_root(system, PythonSpec.named(python) if python else None)
    runner = runner_for(CPUS[cpu], system, root)
    if of_python:
        command = shlex.join(map(str, [*runner.command(root.python), *store.bytecode_options()]))
    else:
        command = shlex.join(map(str, runner.command(_PROGRAM)))
    files.write_atomically(
        Path(path), f'exec {command.replace(str(_PROGRAM), '"$program"')} "$@"\n'
    )


def _start(
    row: RowPlan,
    toolchain: Toolchain,
    path: Path,
    python: PythonSpec | None,
    of_python: bool = False,
) -> str:
    """Most builds run nothing, so what is not in the cache is fetched only when they do."""

    def put_off() -> None:
        # A fetch would count against a test's timeout, and a build is told of no proxy's login.
        if not row.row.ctest and environment.for_fetching().items() <= os.environ.items():
            raise _NotFetchedError

    arguments = (
        str(path),
        row.system.name,
        next(iter(row.cpus)),
        str(python or ""),
        "yes" * of_python,
    )
    with suppress(_NotFetchedError), store.on_miss(put_off):
        write_start(*arguments)
    libraries = shlex.quote(":".join(map(str, toolchain.library_folders)))
    start, failure = (shlex.quote(str(each)) for each in (path, path.with_name(_FAILURE)))
    # The fetch prints nothing, since a probe may put the program's output into what is built.
    return f"""\
[ -f {start} ] || said=$({shlex.join(scripts.call(write_start, *arguments))} 2>&1 </dev/null) ||
    {{ printf '%s\\n' "$said" | tee {failure} >&2; exit 1; }}
export LD_LIBRARY_PATH={libraries}${{LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}}
. {start}"""
