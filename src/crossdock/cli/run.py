from pathlib import Path
from typing import Annotated

import typer

lazy from crossdock.check.interactive import run_program


def command(
    words: Annotated[list[str], typer.Argument(metavar="-- PROGRAM [ARGUMENTS]...")],
    cpu: Annotated[str, typer.Option(metavar="MODEL", help="`crossdock doctor` lists them.")],
    install: Annotated[
        list[Path] | None,
        typer.Option(metavar="WHEEL", exists=True, dir_okay=False, help="Install a wheel first."),
    ] = None,
    package: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Add a Debian package to the target.")
    ] = None,
    python: Annotated[
        str | None, typer.Option(metavar="V", help="The target's Python, such as 3.15 or 3.14t.")
    ] = None,
    count: Annotated[
        bool, typer.Option("--count", help="Print the executed instructions on standard error.")
    ] = False,
    dsp: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=VALUE", help="A setting of a snapdragon's DSP: vtcm=1M."),
    ] = None,
) -> None:
    """Run a foreign program on a CPU model. `python` is the target's own."""
    raise typer.Exit(
        run_program(cpu, words, install or [], package or [], count, dsp or [], python)
    )
