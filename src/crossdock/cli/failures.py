"""What follows the closing table: each cause of failure once, and how to go on from it."""

import textwrap
from collections import defaultdict
from collections.abc import Iterator, Mapping

from rich.console import Console

from crossdock.build.rows import Build
from crossdock.cli.repeating import Commands
from crossdock.hardware.architectures import CPUS
from crossdock.hardware.cpus import HOST, XCODE
from crossdock.manifest import Check
from crossdock.render import causes
from crossdock.systems import host_platform
lazy from crossdock.release.scheduler import Finished


def print_failures(console: Console, builds: Mapping[Build, Finished], commands: Commands) -> None:
    hit = defaultdict(list)
    for build, done in builds.items():
        if done.result.status == "failed":
            hit[causes.cause(done.result)].append(build)
    for same in hit.values():
        console.out(f"\n{same[0].name} failed:", style="bold red")
        console.out("\n".join(_failure(same, builds[same[0]], commands)), highlight=False)


def _failure(same: list[Build], done: Finished, commands: Commands) -> Iterator[str]:
    """The first build stands for all."""
    build = same[0]
    yield textwrap.indent(causes.in_checkout(done.result.reason or ""), "    ")
    failed = [check for check in done.result.checks if not check.passed]
    check = next((check for check in failed if check.crash), failed[0] if failed else None)
    if check:
        yield from _crash(check)
    if len(same) > 1:
        yield f"  hit:    {len(same)} builds failed in this way"
        yield from causes.listed(((b.plan.id, b.name.partition("@")[2]) for b in same), indent=10)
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
