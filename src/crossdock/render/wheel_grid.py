"""A release's wheels as a grid of platforms by Pythons, for the notes and the download page."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import quote

from crossdock.manifest import Asset, Manifest, TargetResult
from crossdock.render import causes, columns
from crossdock.render.columns import Column


@dataclass(frozen=True)
class Wheel:
    name: str
    url: str | None  # None if its row failed, since such a row is not offered
    state: str  # how it was run, or `failed`
    reason: int | None  # why it was not run: a number in the grid's `reasons`, from 1
    enables_gil: bool


@dataclass(frozen=True)
class Line:
    label: str
    target: TargetResult
    baseline: str | None
    cells: list[list[Wheel]]  # one for each column
    cpus: list[str]


@dataclass(frozen=True)
class WheelGrid:
    columns: list[Column]
    lines: list[Line]
    reasons: list[str]
    enable_gil: list[str]  # the modules that do

    @property
    def states(self) -> set[str]:
        return {wheel.state for line in self.lines for cell in line.cells for wheel in cell}


def wheel_grid(manifest: Manifest, base_url: str) -> WheelGrid | None:
    """None if the wheels are few enough to be listed with their rows."""
    targets = manifest.targets.values()
    if not columns.needs_grid([asset.name for asset in target.files] for target in targets):
        return None
    wheels = [asset for target in targets for asset in target.files if asset.kind == "wheel"]
    used = sorted({columns.of_file(asset.name) for asset in wheels})
    reasons = causes.merged(asset.why_not_run for asset in wheels if asset.why_not_run)
    texts = list(dict.fromkeys(reasons.values()))
    numbers = {why: texts.index(text) + 1 for why, text in reasons.items()}
    has_several = len({asset.project for asset in wheels}) > 1
    lines = []
    for target in targets:
        for own in _by_package(target):
            cells: dict[Column, list[Wheel]] = {column: [] for column in used}
            for asset in own:
                reason = numbers.get(asset.why_not_run or "")
                cells[columns.of_file(asset.name)].append(_wheel(asset, target, base_url, reason))
            names = {asset.name for asset in own}
            ran = (c for c in target.checks if c.file in names and c.passed and c.how != "not-run")
            label = target.label + f" ({own[0].project})" * has_several
            cpus = list(dict.fromkeys(check.cpu for check in ran))
            lines.append(Line(label, target, own[0].baseline, list(cells.values()), cpus))
    modules = {name for t in targets for check in t.checks for name in check.enable_gil or ()}
    return WheelGrid(used, lines, texts, sorted(modules))


def _by_package(target: TargetResult) -> Iterator[list[Asset]]:
    packages = defaultdict(list)
    for asset in target.files:
        if asset.kind == "wheel":
            packages[asset.project].append(asset)
    return iter(packages.values())


def _wheel(asset: Asset, target: TargetResult, base_url: str, reason: int | None) -> Wheel:
    checks = [check for check in target.checks if check.file == asset.name]
    state = (asset.verified or "not-run") if all(check.passed for check in checks) else "failed"
    url = base_url + quote(asset.name) if target.status == "built" else None
    return Wheel(asset.name, url, state, reason, any(check.enable_gil for check in checks))
