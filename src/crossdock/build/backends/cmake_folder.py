"""A CMake build folder that is kept between runs, and never with a stale setting in it."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from crossdock.build.job import Job
from crossdock.fetch import packaged
from crossdock.formats.binary import read
from crossdock.matrix.problems import closest
from crossdock.support import activity, files, process
from crossdock.support.cache import store
from crossdock.support.cache.keys import digest
from crossdock.support.errors import CrossdockError

_COMPILED_FOR = "compiled-for"
_UNREAD = re.compile(
    r"Manually-specified variables were not used by the project:\s+((?:\s+\S+\n)+)"
)
_CACHED_NAME = re.compile(r"^(\w+):(?!UNINITIALIZED|INTERNAL|STATIC)", re.MULTILINE)


@dataclass
class CMakeFolder:
    job: Job
    path: Path
    output: list[str] = field(default_factory=list)  # of the commands that configured it

    def test(self) -> None:
        if self.job.plan.row.ctest:
            activity.step("running CTest")
            timeout = str(self.job.plan.row.smoke.timeout)
            options = ("--output-on-failure", "--no-tests=error", "--timeout", timeout)
            ctest = packaged.cmake().with_name("ctest")
            with self._programs_emulated():
                process.run([ctest, "--test-dir", self.path, *options], env=self.job.env)

    @contextmanager
    def _programs_emulated(self) -> Iterator[None]:
        """CMake emulates only a test that names a target, and not what that or a script starts."""
        emulator = self.job.env.get("CMAKE_CROSSCOMPILING_EMULATOR")
        paths = (p for p in files.walk(self.path) if emulator and os.access(p, os.X_OK))
        binaries = filter(None, (read(p) for p in paths if p.is_file() and not p.is_symlink()))
        programs = [b.path for b in binaries if b.is_program and b.format == "ELF"]
        # If this run is killed, the next must not take the scripts for what it built.
        stamp = files.step_aside(self.path / _COMPILED_FOR)
        moved = {program: files.step_aside(program) for program in programs}
        try:
            for program, real in moved.items():
                files.write_launcher(program, str(emulator), real)
            yield
        finally:
            for program, real in moved.items():
                real.replace(program)
            stamp.replace(self.path / _COMPILED_FOR)

    def install(self, components: tuple[str, ...]) -> Path:
        prefix = files.fresh_folder(self.job.tree / "installed")
        command: process.Command = [packaged.cmake(), "--install", self.path, "--prefix", prefix]
        for selection in [["--component", name] for name in components] or [[]]:
            before = files.walk(prefix)
            process.run([*command, "--strip", *selection], env=self.job.env, what="cmake --install")
            if files.walk(prefix) == before:
                what = f"component '{selection[1]}'" if selection else "project"
                raise CrossdockError(f"the {what} installs nothing; check its install() rules")
        return prefix


@contextmanager
def cmake_folder(job: Job, name: str, *settings: object) -> Iterator[CMakeFolder]:
    """Prepare the folder `name`, and after the build fail on defines that nothing read."""
    folder = CMakeFolder(job, job.tree / name)
    compiled_stamp, configured_stamp = folder.path / _COMPILED_FOR, folder.path / "configured-for"
    compiled_for = digest(job.toolchain_key, settings, store.tools_used_so_far())
    configured_for = digest(job.plan.row.defines, job.cmake_files_key)
    if _read(compiled_stamp) != compiled_for:
        (files.fresh_folder(folder.path) / compiled_stamp.name).write_text(compiled_for)
    # CMake remembers removed defines and old option defaults. Ninja's objects can stay.
    reconfiguring = _read(configured_stamp) != configured_for
    if reconfiguring:
        configured_stamp.unlink(missing_ok=True)
        (folder.path / "CMakeCache.txt").unlink(missing_ok=True)
    yield folder
    if reconfiguring:
        _refuse_unread_defines(folder)
        configured_stamp.write_text(configured_for)


def _read(path: Path) -> str:
    return path.read_text(errors="replace") if path.exists() else ""


def _refuse_unread_defines(folder: CMakeFolder) -> None:
    listed = "".join(_UNREAD.findall("\n".join(folder.output))).split()
    known = _CACHED_NAME.findall(_read(folder.path / "CMakeCache.txt"))
    mistakes = []
    for name in folder.job.plan.row.defines:
        if name in listed:
            match = closest(name.upper(), set(known) - {name})
            advice = f"did you mean {match}?" if match else "correct it or remove it"
            mistakes.append(f"the project never read the define {name}; {advice}")
    if mistakes:
        raise CrossdockError("\n".join(mistakes))
