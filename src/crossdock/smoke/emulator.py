"""Lets a build run its own programs, for try_run, code generators and CTest."""

import shlex
from pathlib import Path

from crossdock import files
from crossdock.plan import RowPlan
from crossdock.platforms import CPUS
from crossdock.smoke.runners import runner_for
from crossdock.toolchains.target_root import target_root
from crossdock.toolchains.toolchain import Toolchain

_PROGRAM = Path("/program")


def emulator_environment(row: RowPlan, tree: Path, toolchain: Toolchain) -> dict[str, str]:
    """They run on the baseline CPU, so that a probe cannot find features that users lack."""
    if row.platform.family != "linux" or not toolchain.cmake_file:
        return {}
    runner = runner_for(CPUS[next(iter(row.cpus))], row.platform, target_root(row.platform))
    words = (
        '"$program"' if word == _PROGRAM else shlex.quote(str(word))
        for word in runner.command(_PROGRAM)
    )
    libraries = ":".join(map(str, toolchain.library_folders))
    script = f"""\
program=$1
shift
# CMake also starts the build's own Python through here.
case $(realpath "$program") in {shlex.quote(str(tree))}/*) ;; *) exec "$program" "$@" ;; esac
[ "$(head -c 4 "$program")" = "$(printf '\\177ELF')" ] || exec "$program" "$@"
export LD_LIBRARY_PATH={shlex.quote(libraries)}${{LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}}
exec {" ".join(words)} "$@\""""
    return {"CMAKE_CROSSCOMPILING_EMULATOR": str(files.write_script(tree / "emulate", script))}
