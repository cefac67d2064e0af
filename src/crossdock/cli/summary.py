"""The closing table: a line for each row, or a grid where the wheels are many."""

import os
import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Set

from rich import box
from rich.table import Table
from rich.text import Text

from crossdock.build.rows import Build, RowPlan
from crossdock.cli.failures import print_failures
from crossdock.cli.grid import Cell, Grid, row_of
from crossdock.cli.repeating import Commands
from crossdock.hardware.cpus import XCODE
from crossdock.manifest import TargetResult, Voucher, vouchers_in
from crossdock.render import columns
from crossdock.support.console import terminal
from crossdock.support.console.grid import fill
lazy from crossdock.pipeline import Outcome
lazy from crossdock.plan import Plan
lazy from crossdock.publish import preflight
lazy from crossdock.release.scheduler import Finished

type Builds = Mapping[Build, Finished]

_COLOURS = {"built": "green", "failed": "bold red", "skipped": "dim", "disabled": "dim"}


def print_summary(plan: Plan, outcome: Outcome, commands: Commands) -> None:
    console, manifest = terminal(), outcome.manifest
    targets = manifest.targets
    ran: dict[str, dict[Build, Finished]] = defaultdict(dict)
    for build, done in outcome.builds.items():
        ran[build.plan.id][build] = done
    absent = {row.id: dict(_absent(row, targets[row.id], ran[row.id])) for row in plan.rows}
    if columns.needs_grid({*absent[n], *(a.name for a in t.files)} for n, t in targets.items()):
        vouchers = vouchers_in(targets.values())
        grid = Grid(
            [
                row_of(n, t, vouchers, [*absent[n].values()], _time(ran[n]))
                for n, t in targets.items()
            ]
        )
        console.print(Text("\n").join(grid.lines()), soft_wrap=True)
        console.out(f"\n{_verdict(plan, outcome, grid)}")
    else:
        console.print(_table(targets, ran))
    print_failures(console, outcome.builds, commands)
    folder = os.path.relpath(outcome.folder)
    console.out(
        f"\n{manifest.name} {manifest.tag} is in {min(folder, str(outcome.folder), key=len)}"
    )
    if outcome.folder.name != manifest.tag:
        console.out(f"The earlier {manifest.tag} is better than this run's, so it was left alone.")
    if manifest.dirty:
        console.out("The tree has uncommitted changes, so this build cannot be published.")


def _time(ran: Builds) -> str:
    return f"{sum(done.seconds for done in ran.values()):.0f} s" if ran else ""


def _absent(row: RowPlan, target: TargetResult, ran: Builds) -> Iterator[tuple[str, Cell]]:
    """The planned files that a failure or `--python` has kept out of the record."""
    if target.status not in ("built", "failed"):
        return
    present = {columns.of_file(asset.name, asset.kind) for asset in target.files}
    left_out = set(row.left_out_of(target))
    for build in row.builds:
        result = ran[build].result if build in ran else None
        for name, column in columns.of_build(build).items():
            if result and result.status == "failed" and not result.files:
                yield name, Cell(column, "failed")
            elif column not in present and left_out.issuperset(row.wheels.get(name, ())):
                has_failed_before = target.status == "failed" and not ran
                yield name, Cell(column, "failed" if has_failed_before else "skipped")


def _verdict(plan: Plan, outcome: Outcome, grid: Grid) -> str:
    counts = Counter(c.state for c in grid.cells if c.blocks or c.state in ("failed", "skipped"))
    words = {"failed": "failed", "not-run": "marked with !", "skipped": "left out"}
    found = [f"{counts[state]} {word}" for state, word in words.items() if counts[state]]
    if found:
        return fill("", [f"{len(grid.cells)} files: {', '.join(found)}", "that blocks publishing."])
    if refusal := next(preflight.refusals(plan, outcome.manifest), None):
        return fill("", [refusal.partition("\n")[0], "that blocks publishing."])
    return f"None of the {len(grid.cells)} files stands in the way of publishing."


def _table(targets: Mapping[str, TargetResult], ran: Mapping[str, Builds]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for heading in ("Row", "Result", "Verified", "Time"):
        table.add_column(heading, no_wrap=True)
    table.add_column("Detail", overflow="fold")
    vouchers = vouchers_in(targets.values())
    for name, recorded in targets.items():
        failed = [done.result for done in ran[name].values() if done.result.status == "failed"]
        target = failed[0] if failed else recorded
        status = Text(target.status, _COLOURS[target.status])
        verified = target.verified if target.status == "built" else None
        table.add_row(name, status, verified or "", _time(ran[name]), _detail(target, vouchers))
    return table


def _detail(target: TargetResult, vouchers: Set[Voucher]) -> str:
    if failed := [check.cpu for check in target.checks if not check.passed]:
        signal = next((check.crash.signal for check in target.checks if check.crash), None)
        return f"failed on {', '.join(dict.fromkeys(failed))}" + f": {signal}" * bool(signal)
    if target.reason:
        return textwrap.shorten(target.reason.splitlines()[0].rstrip(":"), 100, placeholder="...")
    ran = (check for check in target.checks if check.how != "not-run" or check.cpu == XCODE.name)
    cpus = ", ".join(dict.fromkeys(check.cpu for check in ran))
    verb = "linked with" if cpus == XCODE.name else "ran on"
    details = [f"{verb} {cpus}"] if cpus else []
    if unrun := [asset.kind for asset in target.files if asset.verified == "not-run"]:
        blocks = target.unproven(vouchers)
        verdict = "that blocks publishing" if blocks else "the row allows that"
        what = ", ".join(target.never_run()) or f"the {' or '.join(dict.fromkeys(unrun))}"
        details.append(f"nothing ran {textwrap.shorten(what, 200, placeholder='...')}; {verdict}")
    details += dict.fromkeys(asset.why_not_run for asset in target.files if asset.why_not_run)
    if names := sorted({name for check in target.checks for name in check.enable_gil or ()}):
        details.append(f"{', '.join(names)} turns the GIL back on")
    return "; ".join(details) or ", ".join(asset.kind for asset in target.files)
