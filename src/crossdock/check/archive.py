"""The check of an archive: its commands, and then every library that they did not load."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import translate
from functools import partial
from pathlib import Path
from typing import Self

from crossdock.build.rows import RowPlan
from crossdock.check.loading import Step
from crossdock.check.models import Models
from crossdock.check.trial import Trial
from crossdock.formats import archive
from crossdock.formats.binary import Binary, runnable_in
from crossdock.hardware.cpus import XCODE
from crossdock.manifest import Check
from crossdock.python.target_root import TargetRoot, program_root, target_root
from crossdock.runners import xcode
from crossdock.support import files, process
from crossdock.support.cache import store
from crossdock.support.errors import CrossdockError


@dataclass(frozen=True)
class UnpackedArchive:
    root: TargetRoot
    binaries: dict[str, Binary]
    scratch: Path
    top: Path
    owned: dict[str, set[str]]  # each file's own binaries

    @classmethod
    def create(cls, plan: RowPlan, paths: Sequence[Path], scratch: Path) -> Self:
        """The first of `paths` is the row's own. The others are companions, which go over it."""
        binaries, owned = dict[str, Binary](), {}
        root = program_root(plan.run_on, plan.root_python, plan.row.smoke.packages)
        for path in paths:
            top = archive.unpack(path, scratch / "unpacked")
            before, binaries = binaries, runnable_in(top)
            owned[path.name] = binaries.keys() - before.keys()
        return cls(root, binaries, scratch, top, owned)

    def enter(self, trial: Trial) -> Path:
        return self.top

    def start(self, word: str, trial: Trial) -> process.Command:
        if path := program_in(self.top, word):
            return trial.start(path)
        if word == "sh":
            return [word]
        names = ", ".join(name for name, binary in self.binaries.items() if binary.is_program)
        raise CrossdockError(f"{word} is not a program of the archive, which has {names or 'none'}")


def program_in(top: Path, word: str) -> Path | None:
    # One command serves every row: on Windows, `bin/tool` is bin/tool.exe.
    path = (top / (f"{word}.exe" if (top / f"{word}.exe").is_file() else word)).resolve()
    return (
        path if path.is_relative_to(top) and path.is_file() and os.access(path, os.X_OK) else None
    )


def check_archive(models: Models, paths: Sequence[Path]) -> list[Check]:
    unpack = partial(UnpackedArchive.create, models.plan, paths)
    with files.scratch_folder() as scratch:
        checks = models.check(paths[0].name, place := unpack(scratch), unpack, _try)
    return [check.about(name, own) for check in checks for name, own in place.owned.items()]


def _try(place: UnpackedArchive, trial: Trial) -> None:
    plan, cwd = trial.plan, place.enter(trial)
    if trial.cpu is XCODE:
        trial.outputs += xcode.link(cwd, plan.system.floor, trial.scratch)
        return
    has_elf = any(binary.format == "ELF" for binary in trial.libraries().values())
    for line in plan.row.smoke.archive:
        name, *arguments = trial.words(line)
        trial.command(line, [*place.start(name, trial), *arguments], cwd, log_loads=has_elf)
    # A plugin takes symbols from its program, and a driver's library is only on users' machines.
    drivers = (
        translate(glob).removesuffix(r"\z") + ": (cannot open|No such file)"
        for glob in plan.system.external
    )
    excuse = "|".join(["undefined symbol|symbol not found", *drivers])
    left = trial.libraries(excluded=set(trial.loaded))
    if steps := [Step(name, path=str(b.path), excuse=excuse) for name, b in left.items()]:
        root = target_root(plan.run_on, place.root.spec, plan.row.smoke.packages)
        python = [*trial.runner.command(root.python, root.python), *store.bytecode_options()]
        trial.load(steps, python, "loading the archive's libraries")
