"""How `release`, `build` and `smoke` end."""

import typer

lazy from crossdock.cli.repeating import Commands
lazy from crossdock.cli.summary import print_summary
lazy from crossdock.pipeline import Outcome
lazy from crossdock.plan import Plan


def report(context: typer.Context, plan: Plan, outcome: Outcome) -> None:
    """Print the closing table, and exit with status 1 if a row failed."""
    print_summary(plan, outcome, Commands(context))
    if not outcome.passed:
        raise typer.Exit(1)
