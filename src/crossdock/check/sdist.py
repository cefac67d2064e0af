"""The check of an sdist: a wheel is built from it alone, and checked on one CPU."""

from dataclasses import replace
from pathlib import Path

from crossdock.build import symbols
from crossdock.build.backends.pep517 import NOTHING_COMPILED
from crossdock.build.building import compile_and_pack
from crossdock.build.rows import Build, RowPlan
from crossdock.build.workspace import Workspace
from crossdock.check.models import Models
from crossdock.check.wheel import check_wheel
from crossdock.hardware.architectures import CPUS
from crossdock.manifest import Check
from crossdock.runners.gdb import Symbols
from crossdock.runners.selection import can_run
from crossdock.support import activity, files
from crossdock.support.errors import CrossdockError
from crossdock.systems import host_platform


def check_sdist(row: RowPlan, path: Path, workspace: Workspace) -> Check:
    if row.wheel_row:
        return _built_like(row.wheel_row, row, path, workspace)
    # No row makes wheels of this source, so only a build shows whether it has machine code.
    check = _built_like(_plain_wheel_row(row, host_platform().name), row, path, workspace)
    if NOTHING_COMPILED in (check.error or ""):
        return _built_like(_plain_wheel_row(row, "any"), row, path, workspace)
    return check


def _built_like(like: RowPlan, row: RowPlan, path: Path, workspace: Workspace) -> Check:
    pythons = like.tested_in(like.pythons)[:1]
    build = Build(like, ("wheel",), tuple(pythons) or like.pythons[:1])
    runnable = [name for name in like.cpus if can_run(CPUS[name], like.system)]
    built_only = Check(file=path.name, cpu="host", how="not-run", passed=True)
    activity.step(f"building a wheel from the sdist, as for {like.system.name}")
    try:
        with workspace.build_folder(f"{row.id}@wheel") as folder, files.scratch_folder() as out:
            made, _ = compile_and_pack(build, replace(workspace, sdist=path), folder, out)
            files.remove(folder)
            found = Symbols(symbols.folder_in(out), workspace.source, workspace.prefix)
            project = workspace.source / row.row.source
            models = Models(like, runnable[-1:], project, found, workspace.jobs)
            is_testable = runnable and pythons and like.can_test(made[0].path.name)
            checks = check_wheel(models, made[0].path, pythons[0]) if is_testable else []
    except CrossdockError as failure:
        checks = [built_only.model_copy(update={"passed": False, "error": str(failure)})]
    check = next(iter(checks), built_only)
    error = check.error and f"a wheel built from it fails: {check.error}"
    update = {"file": path.name, "error": error, "facts": None, "command": None}
    return check.model_copy(update=update)


def _plain_wheel_row(row: RowPlan, platform: str) -> RowPlan:
    smoke = row.row.smoke.model_copy(update={"cpus": {}, "must_count": ()})
    settings = {"platform": platform, "artifacts": ("wheel",), "builder": "auto", "smoke": smoke}
    return replace(row, row=row.row.model_copy(update=settings | {"baseline": None}))
