"""The closing table."""

import os
import textwrap
from collections.abc import Callable

from rich import box
from rich.table import Table
from rich.text import Text

from crossdock.build.rows import Build
from crossdock.hardware.cpus import XCODE
from crossdock.manifest import TargetResult
from crossdock.support.console import terminal
lazy from crossdock.pipeline import Outcome

_COLOURS = {"built": "green", "failed": "bold red", "skipped": "dim", "disabled": "dim"}


def print_summary(outcome: Outcome, repeat: Callable[[Build], str]) -> None:
    """`repeat` gives the command that runs one build again."""
    console, manifest = terminal(), outcome.manifest
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for heading in ("Row", "Result", "Verified", "Time"):
        table.add_column(heading, no_wrap=True)
    table.add_column("Detail", overflow="fold")
    for name, recorded in manifest.targets.items():
        ran = [done for build, done in outcome.builds.items() if build.plan.id == name]
        failed = [done.result for done in ran if done.result.status == "failed"]
        target = failed[0] if failed else recorded
        status = Text(target.status, _COLOURS[target.status])
        seconds = f"{sum(done.seconds for done in ran):.0f} s" if ran else ""
        verified = target.verified if target.status == "built" else None
        table.add_row(name, status, verified or "", seconds, _detail(target))
    console.print(table)
    for build, row in outcome.builds.items():
        if row.result.status == "failed":
            cause = textwrap.indent(row.result.reason or "", "    ")
            console.out(f"\n{build.name} failed:", style="bold red")
            console.out(f"{cause}\n  log:    {row.log}\n  repeat: {repeat(build)}")
    folder = os.path.relpath(outcome.folder)
    console.out(
        f"\n{manifest.name} {manifest.tag} is in {min(folder, str(outcome.folder), key=len)}"
    )
    if outcome.folder.name != manifest.tag:
        console.out(f"The earlier {manifest.tag} is better than this run's, so it was left alone.")
    if manifest.dirty:
        console.out("The tree has uncommitted changes, so this build cannot be published.")


def _detail(target: TargetResult) -> str:
    if failed := [check.cpu for check in target.checks if not check.passed]:
        return f"failed on {', '.join(dict.fromkeys(failed))}"
    if target.reason:
        return textwrap.shorten(target.reason.splitlines()[0].rstrip(":"), 100, placeholder="...")
    cpus = ", ".join(dict.fromkeys(check.cpu for check in target.checks))
    verb = "linked with" if cpus == XCODE.name else "ran on"
    details = [f"{verb} {cpus}"] if cpus else []
    if unrun := [asset.kind for asset in target.files if asset.verified == "not-run"]:
        verdict = "the row allows that" if target.allow_not_run else "that blocks publishing"
        what = ", ".join(target.never_run()) or f"the {' or '.join(dict.fromkeys(unrun))}"
        details.append(f"nothing ran {textwrap.shorten(what, 200, placeholder='...')}; {verdict}")
    return "; ".join(details) or ", ".join(asset.kind for asset in target.files)
