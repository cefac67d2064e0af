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
Python = Annotated[
    list[str] | None,
    typer.Option("--python", metavar="V,V", help="Only the wheels for these, as in 3.14t,3.15."),
]
NoCache = Annotated[
    bool, typer.Option("--no-cache", help="Compile and run everything again. Tools stay cached.")
]
GitHub = Annotated[bool, typer.Option("--github", help="Publish a GitHub release.")]
Index = Annotated[
    str | None,
    typer.Option("--index", metavar="URL", help="Upload to this index; PyPI by the name pypi."),
]
SimpleUrl = Annotated[
    str | None,
    typer.Option("--simple-url", metavar="URL", help="The index's pages. Default: URL/simple/."),
]
Baseline = Annotated[
    str | None,
    typer.Option(metavar="MODEL", help="Send the index only the wheels with this baseline."),
]
NoPypiRules = Annotated[
    bool, typer.Option("--no-pypi-rules", help="Leave it to the index which files it takes.")
]
DryRun = Annotated[bool, typer.Option("--dry-run", help="List what would be sent; send nothing.")]


def names(given: list[str] | None) -> list[str] | None:
    return ",".join(given).replace(",", " ").split() if given else None
