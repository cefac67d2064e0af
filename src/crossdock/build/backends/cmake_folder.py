"""What is done with a CMake build folder, whoever configured it."""

import os
import re
from pathlib import Path

from crossdock.build.job import Job
from crossdock.build.relocation import inside_prefix
from crossdock.fetch import packaged
from crossdock.matrix.problems import closest
from crossdock.support import activity, files, process
from crossdock.support.errors import CrossdockError
lazy from crossdock.formats.binary import binaries_in
lazy from crossdock.runners import launchers

_UNREAD = re.compile(
    r"Manually-specified variables were not used by the project:\s+((?:\s+\S+\n)+)"
)
_PREFIX = re.compile(r"^CMAKE_INSTALL_PREFIX:\w+=(.*)", re.MULTILINE)
_CACHED_NAME = re.compile(r"^(\w+):(?!UNINITIALIZED|INTERNAL|STATIC)", re.MULTILINE)


def configured_prefix(folder: Path) -> Path | None:
    """None where scikit-build-core had no need of CMake."""
    cache = folder / "CMakeCache.txt"
    found = cache.exists() and _PREFIX.search(os.fsdecode(cache.read_bytes()))
    return Path(found[1]) if found else None


def install(job: Job, folder: Path) -> Path:
    """As a distribution does: for the configured prefix, but under DESTDIR."""
    staged, prefix = files.fresh_folder(job.tree / "staged"), configured_prefix(folder) or Path("/")
    command: process.Command = [packaged.cmake(), "--install", folder, "--strip"]
    for selection in [["--component", name] for name in job.row.components.archive] or [[]]:
        before = files.walk(staged)
        job.run([*command, *selection], "cmake --install", {"DESTDIR": str(staged)})
        if files.walk(staged) == before:
            what = f"component '{selection[1]}'" if selection else "project"
            raise CrossdockError(f"the {what} installs nothing; check its install() rules")
    return inside_prefix(staged, prefix)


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
    ctest = [*process.unprivileged(), packaged.cmake().with_name("ctest")]
    process.run([*ctest, "--test-dir", folder, *options], env=job.env, what="ctest")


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
