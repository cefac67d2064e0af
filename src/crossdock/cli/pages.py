from pathlib import Path
from typing import Annotated

import typer

from crossdock.publish import libraries
from crossdock.support import activity
from crossdock.support.errors import InputError
lazy from crossdock.publish.pages import write_pages
lazy from crossdock.publish.pages_deployment import deploy
lazy from crossdock.publish.pages_site import PagesSite


def command(
    site: Annotated[
        Path | None, typer.Argument(metavar="DIR", help="Where to write the site.")
    ] = None,
    may_deploy: Annotated[
        bool,
        typer.Option(
            "--may-deploy", help="Print true if the Pages site is empty or crossdock's, else false."
        ),
    ] = False,
    artifact: Annotated[
        int | None,
        typer.Option(
            "--deploy",
            metavar="ID",
            help="In a workflow: deploy the artifact made of DIR to Pages.",
        ),
    ] = None,
) -> None:
    """Write a download page for the newest GitHub release, and an index for pip of all of them."""
    libraries.require("github3")
    if may_deploy and site is None and artifact is None:
        obstacle = PagesSite.find(Path.cwd()).obstacle()
        print("false" if obstacle else "true")
        if obstacle:
            activity.step(obstacle)
    elif may_deploy or site is None:
        raise InputError("give the folder to write the site to, or --may-deploy alone")
    elif artifact is not None:
        print(deploy(Path.cwd(), site, artifact))
    else:
        count = write_pages(Path.cwd(), site)
        print(f"{site / 'simple'} lists {count} files")
