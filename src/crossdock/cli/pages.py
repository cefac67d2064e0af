from pathlib import Path
from typing import Annotated

import typer

lazy from crossdock.publish.pages import write_pages


def command(
    site: Annotated[Path, typer.Argument(metavar="DIR", help="Where to write the site.")],
) -> None:
    """Write a download page for the newest GitHub release, and an index for pip of all of them."""
    count = write_pages(Path.cwd(), site)
    print(f"{site / 'simple'} lists {count} files")
