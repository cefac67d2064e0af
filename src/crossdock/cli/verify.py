from pathlib import Path
from typing import Annotated

import typer

from crossdock.cli import options
lazy from crossdock.release.rebuild import rebuild as build_and_compare
lazy from crossdock.release.verify import verify


def command(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A release, such as dist/b42.")],
    rebuild: Annotated[
        bool, typer.Option("--rebuild", help="Build it again from this checkout, and compare.")
    ] = False,
    matrix: options.Matrix = options.DEFAULT_MATRIX,
) -> None:
    """Check a release's files against its manifest."""
    manifest = verify(folder)
    print(f"{manifest.name} {manifest.tag}: all {len([*manifest.assets()])} files match")
    for name, target in manifest.targets.items():
        if target.status in ("failed", "skipped"):
            print(f"The release is not complete: {name} is recorded as {target.status}.")
    if rebuild:
        build_and_compare(folder, manifest, matrix)
        print("Built again from nothing, every file has the same bytes.")
