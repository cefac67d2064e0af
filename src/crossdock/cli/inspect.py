import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

lazy from crossdock.toolchains.hexagon.machine_code import inspect


def command(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="A Hexagon library.")],
    strict: Annotated[
        bool, typer.Option("--strict", help="Fail on vector spills in loops, and on promotions.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print every function as JSON.")] = False,
) -> None:
    """Report each function's spills, float promotions and division calls in Hexagon code."""
    report = inspect(file)
    findings = list(report.strict_findings())
    if as_json:
        print(json.dumps({**asdict(report), "strict_findings": findings}, indent=2))
    else:
        print("packets  vector spills  in loops  scalar spills  in loops  promotions  divisions")
        for f in report.functions:
            print(
                f"{f.packets:7}{f.vector_spills:15}{f.vector_spills_in_loops:10}"
                f"{f.scalar_spills:15}{f.scalar_spills_in_loops:10}"
                f"{len(f.promotions):12}{len(f.divisions):11}  {f.name}"
            )
    if strict and findings:
        sys.stdout.flush()
        print("\n".join(f"error: {file.name} {finding}" for finding in findings), file=sys.stderr)
        raise typer.Exit(1)
