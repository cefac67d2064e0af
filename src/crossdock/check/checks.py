"""A build's smoke test: each of its files, on every CPU model that this machine can run."""

from pathlib import Path

from crossdock.build.rows import Build, RowPlan
from crossdock.build.workspace import Workspace
from crossdock.check import facts
from crossdock.check.archive import check_archive
from crossdock.check.models import Models
from crossdock.check.sdist import check_sdist
from crossdock.check.wheel import check_wheel
from crossdock.formats import wheel
from crossdock.hardware.architectures import CPUS
from crossdock.manifest import Asset, Check, TargetResult
from crossdock.python import from_source, sources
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
    models = Models(row, runnable_here(row), workspace.source / row.row.source, symbols)
    checks = list[Check]()
    from_source.look_for(row.run_on, build.chosen or build.pythons)
    if archives := archives_of(built, folder):
        checks += check_archive(models, archives)
    for name in (asset.name for asset in built.files if asset.kind == "wheel"):
        served = [p for p in build.chosen or build.pythons if wheel.serves(name, str(p))]
        pythons = [p for p in served if not sources.absence(row.run_on, p)]
        for python in (
            (pythons if build.chosen else row.tested_in(served)) if can_build else [sources.OWN]
        ):
            if wheel.serves(name, str(python)) and row.can_test(name):
                checks += check_wheel(models, folder / name, python)
    has_commands = any(getattr(row.row.smoke, kind) for kind in build.kinds)
    checks = facts.requiring(row.row.smoke.facts if has_commands else (), checks)
    result = built.model_copy(update={"tools": built.tools | models.tools}).with_checks(checks)
    return explained(result, row)


def explained(result: TargetResult, row: RowPlan) -> TargetResult:
    """With the reason for each file that this machine has no means to run."""

    def reason(asset: Asset) -> str | None:
        if asset.verified != "not-run":
            return None
        if not runnable_here(row):
            return f"{host_platform().os_name} cannot run programs for {row.system.name}"
        served = [
            p for p in row.pythons if asset.kind == "wheel" and wheel.serves(asset.name, str(p))
        ]
        return (
            sources.absence(row.run_on, served[0]) if served and not row.tested_in(served) else None
        )

    assets = tuple(a.model_copy(update={"why_not_run": reason(a)}) for a in result.files)
    return result.model_copy(update={"files": assets})
