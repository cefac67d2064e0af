"""A release's wheels as a grid of platforms by Pythons, for the notes and the download page."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import quote

from crossdock.manifest import Asset, Check, Manifest, TargetResult
from crossdock.render import causes, columns, evidence, needs
from crossdock.render.columns import Column
from crossdock.render.evidence import Verdict
from crossdock.render.phrases import series


@dataclass(frozen=True)
class Wheel:
    name: str
    url: str | None  # None if its row failed, since such a row is not offered
    state: str  # how it was run, or `failed`
    verdict: Verdict
    reason: int | None  # why it was not run: a number in the grid's `reasons`, from 1
    enables_gil: bool


@dataclass(frozen=True)
class Line:
    label: str
    target: TargetResult
    baseline: str | None
    cells: list[list[Wheel]]  # one for each column
    cpus: list[str]
    places: str  # where its wheels were tested
    needs: str  # of the system and of pip


@dataclass(frozen=True)
class WheelGrid:
    columns: list[Column]
    lines: list[Line]
    reasons: list[str]
    enable_gil: list[str]  # the modules that do

    @property
    def states(self) -> set[str]:
        return {wheel.state for line in self.lines for cell in line.cells for wheel in cell}

    @property
    def verdicts(self) -> list[Verdict]:
        return sorted({w.verdict for line in self.lines for cell in line.cells for w in cell})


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
        checks = evidence.checks_by_file(target)
        for own in _by_package(target):
            cells: dict[Column, list[Wheel]] = {column: [] for column in used}
            for asset in own:
                reason = numbers.get(asset.why_not_run or "")
                url = base_url + quote(asset.name) if target.status == "built" else None
                wheel = _wheel(asset, checks[asset.name], url, reason)
                cells[columns.of_file(asset.name)].append(wheel)
            ran = evidence.runs(check for asset in own for check in checks[asset.name])
            label = target.label + f" ({own[0].project})" * has_several
            cpus = list(dict.fromkeys(check.cpu for check in ran))
            words = series(evidence.places(ran)), _needs(own, target)
            lines.append(Line(label, target, own[0].baseline, list(cells.values()), cpus, *words))
    modules = {name for t in targets for check in t.checks for name in check.enable_gil or ()}
    return WheelGrid(used, lines, list(map(evidence.plain_reason, texts)), sorted(modules))


def _by_package(target: TargetResult) -> Iterator[list[Asset]]:
    packages = defaultdict(list)
    for asset in target.files:
        if asset.kind == "wheel":
            packages[asset.project].append(asset)
    return iter(packages.values())


def _needs(wheels: list[Asset], target: TargetResult) -> str:
    """Those of its oldest Python's wheel. A later Python may itself need more."""
    first = min(wheels, key=lambda wheel: columns.of_file(wheel.name))
    return ", ".join([*needs.of_machine(first, target), *needs.pip(first, target)])


def _wheel(asset: Asset, checks: list[Check], url: str | None, reason: int | None) -> Wheel:
    state = (asset.verified or "not-run") if all(check.passed for check in checks) else "failed"
    verdict = evidence.verdict(asset, checks) or evidence.UNTESTED
    return Wheel(asset.name, url, state, verdict, reason, any(c.enable_gil for c in checks))
