"""What is done with a CMake build folder, whoever configured it."""

import os
import re
from pathlib import Path

from crossdock.build.job import Job
from crossdock.fetch import packaged
from crossdock.matrix.problems import closest
from crossdock.support import activity, files, process
from crossdock.support.errors import CrossdockError
lazy from crossdock.formats.binary import binaries_in
lazy from crossdock.runners import launchers

_UNREAD = re.compile(
    r"Manually-specified variables were not used by the project:\s+((?:\s+\S+\n)+)"
)
_CACHED_NAME = re.compile(r"^(\w+):(?!UNINITIALIZED|INTERNAL|STATIC)", re.MULTILINE)


def install(job: Job, folder: Path) -> Path:
    prefix = files.fresh_folder(job.tree / "installed")
    command: process.Command = [packaged.cmake(), "--install", folder, "--prefix", prefix]
    for selection in [["--component", name] for name in job.row.components.archive] or [[]]:
        before = files.walk(prefix)
        job.run([*command, "--strip", *selection], "cmake --install")
        if files.walk(prefix) == before:
            what = f"component '{selection[1]}'" if selection else "project"
            raise CrossdockError(f"the {what} installs nothing; check its install() rules")
    return prefix


def test(job: Job, folder: Path) -> None:
    """Run CTest. It comes last, since it leaves scripts in place of the programs."""
    if not job.row.ctest:
        return
    activity.step("running CTest")
    # CMake emulates only a test that names a target, and not what that or a script starts.
    if emulator := job.env.get("CMAKE_CROSSCOMPILING_EMULATOR"):
        programs = (binary for binary in binaries_in(folder) if os.access(binary.path, os.X_OK))
        launchers.replace(programs, lambda program, _: [emulator, program])
    options = ("--output-on-failure", "--no-tests=error", "--timeout", str(job.row.smoke.timeout))
    process.run([packaged.cmake().with_name("ctest"), "--test-dir", folder, *options], env=job.env)


def refuse_unread_defines(job: Job, folder: Path, output: str) -> None:
    """`output` is what CMake printed while it configured the folder."""
    listed, mistakes = "".join(_UNREAD.findall(output)).split(), []
    for name in filter(listed.__contains__, job.row.defines):
        known = _CACHED_NAME.findall(files.lenient_text(folder / "CMakeCache.txt"))
        match = closest(name.upper(), set(known) - {name})
        advice = f"did you mean {match}?" if match else "correct it or remove it"
        mistakes.append(f"the project never read the define {name}; {advice}")
    if mistakes:
        raise CrossdockError("\n".join(mistakes))
