from pathlib import Path
from typing import Annotated

import typer


def command(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A release, such as dist/b42.")],
) -> None:
    """Check a release's files against its manifest."""
    from crossdock.verify import verify

    manifest = verify(folder)
    print(f"{manifest.name} {manifest.tag}: all {len([*manifest.assets()])} files match")
    for name, target in manifest.targets.items():
        if target.status in ("failed", "skipped"):
            print(f"The release is not complete: {name} is recorded as {target.status}.")
