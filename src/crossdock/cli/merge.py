from pathlib import Path
from typing import Annotated

import typer

from crossdock.cli import closing, options
lazy from crossdock.pipeline import Outcome
lazy from crossdock.plan import make_plan
lazy from crossdock.release.merge import merge


def command(
    context: typer.Context,
    parts: Annotated[
        list[Path], typer.Argument(metavar="FOLDER...", help="The parts, or folders above them.")
    ],
    tag: options.Tag = None,
    out: options.Out = None,
    matrix: options.Matrix = options.DEFAULT_MATRIX,
) -> None:
    """Join parts that were built or run on several machines into HEAD's release."""
    plan = make_plan(matrix, tag, out)
    folder, manifest = merge(plan, parts)
    closing.report(context, plan, Outcome(folder, manifest, builds={}))
