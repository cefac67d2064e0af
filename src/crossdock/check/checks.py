"""A build's smoke test: each of its files, on every CPU model that this machine can run."""

from collections.abc import Mapping
from pathlib import Path

from crossdock.build.rows import UNKNOWN_VERSION, Build, RowPlan
from crossdock.build.workspace import Workspace
from crossdock.check import facts
from crossdock.check.archive import check_archive
from crossdock.check.models import Models
from crossdock.check.sdist import check_sdist
from crossdock.check.wheel import check_wheel
from crossdock.formats import wheel
from crossdock.hardware.architectures import CPUS
from crossdock.manifest import Asset, Check, TargetResult
from crossdock.python import from_source, native, sources
from crossdock.python.spec import PythonSpec
from crossdock.runners.environments.dependencies import UnavailableError
from crossdock.runners.gdb import Symbols
from crossdock.runners.selection import can_run
from crossdock.systems import host_platform


def runnable_here(row: RowPlan) -> list[str]:
    return [name for name in row.cpus if can_run(CPUS[name], row.system)]


def archives_of(built: TargetResult, folder: Path) -> list[Path]:
    """Those that hold something to run."""
    return [folder / a.name for a in built.files if a.kind == "archive" and a.verified]


def check_build(
    build: Build, built: TargetResult, folder: Path, workspace: Workspace
) -> TargetResult:
    """Run the files of `built`, which lie in `folder`."""
    row, can_build = build.plan, host_platform().can_build
    if "sdist" in build.kinds:
        paths = [folder / asset.name for asset in built.files if can_build]
        return built.with_checks(check_sdist(row, path, workspace) for path in paths)
    if not runnable_here(row):
        return explained(built, row)
    symbols = Symbols(workspace.symbols(build.name), workspace.source, workspace.prefix)
    project = workspace.source / row.row.source
    models = Models(row, runnable_here(row), project, symbols, workspace.jobs)
    checks = list[Check]()
    for python in reversed(build.pythons):  # where one has no source, an older one takes its turn
        if python in (build.chosen or row.tested_in(build.pythons)):
            from_source.look_for(row.run_on, python)
    if archives := archives_of(built, folder):
        checks += check_archive(models, archives)
    obstacles = {}
    for name in (asset.name for asset in built.files if asset.kind == "wheel"):
        try:
            for python in _pythons_at_hand(build, name) if row.can_test(name) else ():
                checks += check_wheel(models, folder / name, python)
        except UnavailableError as error:
            # Where Debian has builds of what lacks a wheel, the user can name one.
            if row.run_on.uses_debian or not can_build:
                raise
            obstacles[name] = str(error).partition(":")[0]
    if row.run_on in row.system.parts and row.run_on != row.system:
        checks = [of_one_half(check, row) for check in checks]
    has_commands = any(getattr(row.row.smoke, kind) for kind in build.kinds)
    checks = facts.requiring(row.row.smoke.facts if has_commands else (), checks)
    result = built.model_copy(update={"tools": built.tools | models.tools}).with_checks(checks)
    return explained(result, row, obstacles)


def _pythons_at_hand(build: Build, name: str) -> list[PythonSpec]:
    row = build.plan
    served = [p for p in build.chosen or build.pythons if wheel.serves(name, str(p))]
    if not host_platform().can_build:
        return [python for python in served if native.interpreter(row.run_on, python)]
    chosen = [python for python in served if not sources.absence(row.run_on, python)]
    return (chosen if build.chosen else row.tested_in(served)) or row.stand_in_for(name)


def of_one_half(check: Check, row: RowPlan) -> Check:
    """Each half of a universal binary counts as a binary, so it needs a machine of each kind."""
    names = (*(check.loaded or ()), *(check.not_loaded or ()))
    loaded = tuple(f"{name} ({row.run_on.processor})" for name in check.loaded or ())
    every = (f"{name} ({part.processor})" for name in names for part in row.system.parts)
    not_loaded = tuple(name for name in every if name not in loaded)
    update = {"platform": row.run_on.name, "loaded": loaded, "not_loaded": not_loaded}
    return check.model_copy(update=update)


def explained(
    result: TargetResult, row: RowPlan, obstacles: Mapping[str, str] = {}
) -> TargetResult:
    """With the reason for each file that this machine has no means to run."""

    def excuse(asset: Asset) -> dict[str, object]:
        if asset.verified != "not-run":
            return {}
        if not runnable_here(row):
            why = f"{host_platform().os_name} cannot run programs for {row.system.name}"
            return {"why_not_run": why}
        if asset.kind != "wheel":
            return {}
        if not row.can_test(asset.name):
            return {"why_not_run": f"crossdock has no Python for {row.system.name}"}
        name = asset.name.replace(UNKNOWN_VERSION, "0")
        served = [python for python in row.pythons if wheel.serves(name, str(python))]
        if asset.name in obstacles or not served:
            return {"why_not_run": obstacles.get(asset.name)}
        if not host_platform().can_build:
            if any(native.interpreter(row.run_on, python) for python in served):
                return {}
            why = f"nobody builds Python {served[0]} for {row.run_on.name}"
            return {"why_not_run": why, "lacks_interpreter": True}
        if row.tested_in(served) or row.stand_in_for(name):
            return {}
        is_last_chance = not (row.system.native_runner or served[0].is_pypy)
        why_not = sources.absence(row.run_on, served[0])
        return {"why_not_run": why_not, "lacks_interpreter": is_last_chance or None}

    assets = tuple(asset.model_copy(update=excuse(asset)) for asset in result.files)
    return result.model_copy(update={"files": assets})
