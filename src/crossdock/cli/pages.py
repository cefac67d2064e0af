from pathlib import Path
from typing import Annotated

import typer


def command(
    site: Annotated[Path, typer.Argument(metavar="DIR", help="Where to write simple/.")],
) -> None:
    """Write a static index, for pip, of the packages in every published GitHub release."""
    from crossdock.publish.pages import write_pages

    count = write_pages(Path.cwd(), site)
    print(f"{site / 'simple'} lists {count} files")
