"""The check of an archive: its commands, and then every library that they did not load."""

import os
from collections.abc import Sequence
from fnmatch import translate
from functools import partial
from pathlib import Path

from crossdock.check.loading import Step
from crossdock.check.models import Models
from crossdock.check.trial import Trial
from crossdock.formats import archive
from crossdock.formats.binary import Binary, runnable_in
from crossdock.hardware.cpus import XCODE
from crossdock.manifest import Check
from crossdock.python.target_root import TargetRoot, target_root
from crossdock.runners import xcode
from crossdock.support import files, process
from crossdock.support.cache import store
from crossdock.support.errors import CrossdockError


def check_archive(models: Models, paths: Sequence[Path]) -> list[Check]:
    """The first of `paths` is the row's own. The others are companions, which unpack over it."""
    plan, binaries, owned = models.plan, dict[str, Binary](), {}
    root = target_root(plan.run_on, plan.root_python, plan.row.smoke.packages)
    with files.scratch_folder() as scratch:
        for path in paths:
            top = archive.unpack(path, scratch / "unpacked")
            before, binaries = binaries, runnable_in(top)
            owned[path.name] = binaries.keys() - before.keys()
        checks = models.check(paths[0].name, root, binaries, scratch, partial(_try, top, root))
    return [check.about(name, own) for check in checks for name, own in owned.items()]


def _try(top: Path, root: TargetRoot, trial: Trial) -> None:
    plan = trial.plan
    if trial.cpu is XCODE:
        trial.outputs += xcode.link(top, plan.system.floor, trial.scratch)
        return
    has_elf = any(binary.format == "ELF" for binary in trial.libraries().values())
    for line in plan.row.smoke.archive:
        name, *arguments = trial.words(line)
        trial.command(line, [*_start(name, top, trial), *arguments], top, log_loads=has_elf)
    # A plugin takes symbols from its program, and a driver's library is only on users' machines.
    drivers = (
        translate(glob).removesuffix(r"\z") + ": cannot open" for glob in plan.system.external
    )
    excuse = "|".join(["undefined symbol|symbol not found", *drivers])
    left = trial.libraries(excluded=set(trial.loaded))
    if steps := [Step(name, path=str(b.path), excuse=excuse) for name, b in left.items()]:
        python = [*trial.runner.command(root.python, root.python), *store.bytecode_options()]
        trial.load(steps, python, "loading the archive's libraries")


def _start(name: str, top: Path, trial: Trial) -> process.Command:
    # One command serves every row: on Windows, `bin/tool` is bin/tool.exe.
    path = (top / (f"{name}.exe" if (top / f"{name}.exe").is_file() else name)).resolve()
    if path.is_relative_to(top) and path.is_file() and os.access(path, os.X_OK):
        return trial.start(path)
    if name == "sh":
        return [name]
    names = ", ".join(name for name, binary in trial.binaries.items() if binary.is_program)
    raise CrossdockError(f"{name} is not a program of the archive, which has {names or 'none'}")
