from pathlib import Path
from typing import Annotated

import typer

lazy from crossdock.init.writing import write_files


def command(
    source: Annotated[
        str | None,
        typer.Option(
            "--from",
            metavar="URL",
            help="Where CI gets crossdock. Default: where this one is from.",
        ),
    ] = None,
) -> None:
    """Write matrix.yaml, noxfile.py and the workflow for this project. Nothing is overwritten."""
    for line in write_files(Path.cwd(), source):
        print(line)
