"""The grid of platforms by Pythons that `plan` and the closing table show, and its legend."""

import textwrap
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass

from rich.text import Text

from crossdock.manifest import Asset, TargetResult, Voucher
from crossdock.render import causes, columns
from crossdock.render.columns import Column
from crossdock.support.console import grid
from crossdock.systems import has_native_runner

# The worst first. Each has its mark and style, and its meaning in a plan and after a run.
_STATES = {
    "failed": ("FAIL", "bold red", "", "failed"),
    "skipped": ("skip", "dim", "", "not built"),
    "not-run": ("", "yellow", "will not be run", "not run"),
    "simulated": ("sim", "green", "will run on a simulator", "ran on a simulator"),
    "emulated": ("emu", "green", "will run under emulation", "ran under emulation"),
    "native": ("nat", "green", "will run natively", "ran natively"),
    "built": ("ok", "green", "will be built and checked", "built and checked"),
}
_ELSEWHERE = "the workflow, or `crossdock smoke`, runs it on its own system"


@dataclass(frozen=True)
class Cell:
    """One file."""

    column: Column
    state: str
    why: str = ""  # it was not run
    blocks: bool = False  # that keeps it from being published
    verdict: str = ""  # or why it does not, or how to get it run
    enable_gil: tuple[str, ...] = ()
    failed_on: tuple[str, ...] = ()  # CPUs


@dataclass(frozen=True)
class Row:
    id: str
    cells: Sequence[Cell] = ()
    note: str = ""  # in place of cells
    cpus: Sequence[str] = ()
    time: str = ""


def row_of(
    name: str,
    target: TargetResult,
    vouchers: Set[Voucher],
    more: Sequence[Cell] = (),
    time: str = "",
) -> Row:
    """`more` are for the files that the record lacks."""
    unproven = {asset.name for asset in target.unproven(vouchers)}
    shown = (asset for asset in target.files if asset.kind != "symbols" and not asset.label)
    cells = [_cell(asset, target, asset.name in unproven) for asset in shown]
    cpus = dict.fromkeys(c.cpu for c in target.checks if c.passed and c.how != "not-run")
    note = ": ".join(filter(None, [target.status, (target.reason or "").partition("\n")[0]]))
    return Row(name, [*cells, *more], note, list(cpus), time)


def _cell(asset: Asset, target: TargetResult, blocks: bool) -> Cell:
    column = columns.of_file(asset.name, asset.kind)
    checks = tuple(check for check in target.checks if check.file == asset.name)
    gil = tuple(name for check in checks for name in check.enable_gil or ())
    if cpus := tuple(check.cpu for check in checks if not check.passed):
        return Cell(column, "failed", enable_gil=gil, failed_on=cpus)
    if asset.kind == "sdist" and not checks:
        why, blocks = "no wheel was built from the sdist", not target.allow_not_run
    elif asset.verified == "not-run":
        what = ", ".join(target.model_copy(update={"checks": checks}).never_run())
        what = textwrap.shorten(what, 200, placeholder="...") or f"the {asset.kind}"
        why = asset.why_not_run or f"nothing ran {what}"
    else:
        return Cell(column, asset.verified or "built", enable_gil=gil)
    if blocks:
        is_for_elsewhere = asset.why_not_run and has_native_runner(target.platform)
        verdict = _ELSEWHERE if is_for_elsewhere else ""
    elif target.allow_not_run:
        verdict = "the row allows that"
    else:
        verdict = "the platform's other wheels vouch for it"
    return Cell(column, "not-run", why, blocks, verdict, gil)


class Grid:
    def __init__(self, rows: Sequence[Row], is_plan: bool = False) -> None:
        self.rows, self.is_plan = rows, is_plan
        self.cells = [cell for row in rows for cell in row.cells]
        self._reasons = causes.merged(cell.why for cell in self.cells if cell.why)
        distinct = dict.fromkeys(self._reasons.values())
        self._numbers = {text: f"({number})" for number, text in enumerate(distinct, 1)}

    def lines(self) -> Iterator[Text]:
        used = sorted({cell.column for cell in self.cells})
        lines = [grid.Line(r.id, self._marks(r), r.note, r.time) for r in self.rows]
        yield from grid.draw([column.heading for column in used], lines)
        yield Text()
        explained = [(column.heading, [column.meaning]) for column in used if column.meaning]
        yield from grid.legend([*explained, *self._legend()])

    def _marks(self, row: Row) -> Mapping[str, Text]:
        shared = defaultdict(list)
        for cell in row.cells:
            shared[cell.column.heading].append(cell)
        return {heading: self._mark(cells) for heading, cells in shared.items()}

    def _mark(self, cells: list[Cell]) -> Text:
        worst = min(cells, key=lambda cell: (list(_STATES).index(cell.state), not cell.blocks))
        mark, style, *_ = _STATES[worst.state]
        signs = "!" * worst.blocks + "*" * any(cell.enable_gil for cell in cells)
        return Text((mark or self._numbers[self._reasons[worst.why]]) + signs, style)

    def _legend(self) -> Iterator[tuple[str, list[str]]]:
        for state, (mark, _, planned, past) in reversed(_STATES.items()):
            meaning = planned if self.is_plan else past
            cells = [cell for cell in self.cells if cell.state == state]
            if state == "not-run":
                for text, number in self._numbers.items():
                    own = [cell for cell in cells if self._reasons[cell.why] == text]
                    yield number, [meaning, text, *_verdicts(own)]
            elif failing := dict.fromkeys(cpu for cell in cells for cpu in cell.failed_on):
                others = [meaning] * any(not cell.failed_on for cell in cells)
                yield mark, [*others, f"failed on {', '.join(failing)}"]
            elif cells:
                yield mark, [meaning]
        if any(cell.blocks for cell in self.cells):
            yield "!", ["that blocks publishing"]
        if names := sorted({name for cell in self.cells for name in cell.enable_gil}):
            yield "*", [f"{', '.join(names)} turns the GIL back on"]
        verb = "runs on" if self.is_plan else "ran on"
        if cpus := dict.fromkeys(f"{verb} {', '.join(r.cpus)}" for r in self.rows if r.cpus):
            yield "CPUs", list(cpus)


def _verdicts(cells: list[Cell]) -> list[str]:
    verdicts = sorted({(cell.blocks, cell.verdict) for cell in cells})
    is_mixed = verdicts[0][0] != verdicts[-1][0]
    where = {True: "with !, ", False: "without !, "}
    return [where[blocks] * is_mixed + text for blocks, text in verdicts if text]
