from typing import Annotated

import typer

from crossdock.cli import options
lazy from crossdock.plan import make_plan
lazy from crossdock.release.reopening import Request, open_shell


def command(
    row: Annotated[str, typer.Argument(metavar="ID", help="A row that has been built.")],
    words: Annotated[list[str] | None, typer.Argument(metavar="-- COMMAND")] = None,
    python: Annotated[
        str | None, typer.Option(metavar="V", help="The wheel's Python, such as 3.15 or 3.14t.")
    ] = None,
    cpu: Annotated[
        str | None,
        typer.Option(metavar="MODEL", help="Default: the one that failed, or else the baseline."),
    ] = None,
    gdb: Annotated[
        bool, typer.Option("--gdb", help="Start the target's programs under gdb.")
    ] = False,
    archive: Annotated[
        bool, typer.Option("--archive", help="Open the row's archive, and not its wheel.")
    ] = False,
    tag: options.Tag = None,
    out: options.Out = None,
    matrix: options.Matrix = options.DEFAULT_MATRIX,
) -> None:
    """Open the place where a row's tests ran, with its wheel installed."""
    request = Request(row, words or (), python, cpu, archive, gdb)
    raise typer.Exit(open_shell(make_plan(matrix, tag, out), request))
