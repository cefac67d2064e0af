"""What a release on this machine would record for a row, if all went well."""

from collections.abc import Iterable

from crossdock.build.rows import RowPlan
from crossdock.check.checks import explained, runnable_here
from crossdock.hardware.architectures import CPUS
from crossdock.hardware.cpus import HOST
from crossdock.manifest import Asset, AssetKind, Check, TargetResult
from crossdock.runners.selection import how_run


def forecast(row: RowPlan, names: Iterable[str]) -> TargetResult:
    """`names` are those of its files that will be built."""
    kinds = row.main_files
    assets = tuple(_asset(row, name, kinds[name]) for name in names if name in kinds)
    result = explained(row.unbuilt().model_copy(update={"files": assets}), row)
    cpus = runnable_here(row)
    return result.with_checks(
        Check(file=asset.name, cpu=cpu, how=how_run(CPUS[cpu]), passed=True)
        for asset in result.files
        if not asset.why_not_run and (asset.kind != "wheel" or row.can_test(asset.name))
        for cpu in ([HOST.name] if asset.kind == "sdist" else cpus)
    )


def _asset(row: RowPlan, name: str, kind: AssetKind) -> Asset:
    has_code = kind == "wheel" or (kind == "archive" and not row.system.is_portable)
    # Not validated, since the name may still have a placeholder for the version.
    return Asset.model_construct(
        name=name, kind=kind, sha256="", size=0, verified="not-run" if has_code else None
    )
