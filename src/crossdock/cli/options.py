"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

DEFAULT_MATRIX = Path("matrix.yaml")

Matrix = Annotated[Path, typer.Option("--matrix", metavar="FILE", help="The matrix to read.")]
Tag = Annotated[
    str | None,
    typer.Option(
        "--tag", metavar="TAG", help="The tag; needed only where there is no git history."
    ),
]
Out = Annotated[
    Path | None,
    typer.Option("--out", metavar="DIR", help="The output folder. Default: dist, by the matrix."),
]
Only = Annotated[
    list[str] | None, typer.Option("--only", metavar="ID,ID", help="Work on these rows alone.")
]
NoCache = Annotated[
    bool, typer.Option("--no-cache", help="Compile and run everything again. Tools stay cached.")
]


def row_ids(only: list[str] | None) -> list[str] | None:
    return ",".join(only).replace(",", " ").split() if only else None
