"""The closing table."""

import os
import re
import textwrap
from collections.abc import Iterator

from rich import box
from rich.table import Table
from rich.text import Text

from crossdock.build.rows import Build
from crossdock.cli.repeating import Commands
from crossdock.hardware.architectures import CPUS
from crossdock.hardware.cpus import HOST, XCODE
from crossdock.manifest import Check, TargetResult
from crossdock.support.console import terminal
from crossdock.systems import has_native_runner, host_platform
lazy from crossdock.pipeline import Outcome
lazy from crossdock.release.scheduler import Finished

_COLOURS = {"built": "green", "failed": "bold red", "skipped": "dim", "disabled": "dim"}
# A compiler names a file of the build's own copy, and the user wants to open theirs.
_STAGED = re.compile(r"(?<![\w./-])(?:(?:\.\./)+|/\S*/builds/[^/\s]+/\d+/)source/")


def print_summary(outcome: Outcome, commands: Commands) -> None:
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
            console.out(f"\n{build.name} failed:", style="bold red")
            console.out("\n".join(_failure(build, row, commands)), highlight=False)
    folder = os.path.relpath(outcome.folder)
    console.out(
        f"\n{manifest.name} {manifest.tag} is in {min(folder, str(outcome.folder), key=len)}"
    )
    if outcome.folder.name != manifest.tag:
        console.out(f"The earlier {manifest.tag} is better than this run's, so it was left alone.")
    if manifest.dirty:
        console.out("The tree has uncommitted changes, so this build cannot be published.")


def _failure(build: Build, done: Finished, commands: Commands) -> Iterator[str]:
    yield textwrap.indent(_STAGED.sub("", done.result.reason or ""), "    ")
    failed = [check for check in done.result.checks if not check.passed]
    check = next((check for check in failed if check.crash), failed[0] if failed else None)
    if check:
        yield from _crash(check)
    yield f"  log:    {done.log}"
    if (
        check
        and "sdist" not in build.kinds
        and check.cpu != XCODE.name
        and host_platform().can_build
    ):
        yield f"  debug:  {commands.shell(build, check)}"
    yield f"  repeat: {commands.repeat(build)}"


def _crash(check: Check) -> Iterator[str]:
    if crash := check.crash:
        instruction = f", at `{crash.instruction}`" if crash.instruction else ""
        model = "this machine" if check.cpu == HOST.name else CPUS[check.cpu].summary
        yield f"  crash:  {crash.signal} on {check.cpu} ({model}){instruction}"
        yield from (f"    {line}" for line in crash.backtrace or [f"no backtrace: {crash.note}"])


def _detail(target: TargetResult) -> str:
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
        blocks = target.unproven(has_native_runner(target.platform))
        verdict = "that blocks publishing" if blocks else "the row allows that"
        what = ", ".join(target.never_run()) or f"the {' or '.join(dict.fromkeys(unrun))}"
        details.append(f"nothing ran {textwrap.shorten(what, 200, placeholder='...')}; {verdict}")
    details += dict.fromkeys(asset.why_not_run for asset in target.files if asset.why_not_run)
    if names := sorted({name for check in target.checks for name in check.enable_gil or ()}):
        details.append(f"{', '.join(names)} turns the GIL back on")
    return "; ".join(details) or ", ".join(asset.kind for asset in target.files)
