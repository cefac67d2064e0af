from typing import Annotated

import typer
lazy from rich.filesize import decimal

lazy from crossdock.support.cache import cleaning, store


def command(
    clean: Annotated[
        bool, typer.Option("--clean", help="Remove finished rows, build trees and downloads.")
    ] = False,
    tools: Annotated[
        bool, typer.Option("--tools", help="With --clean: remove the tools too, to get newer ones.")
    ] = False,
) -> None:
    """Show the cache's size, or empty it."""
    if clean:
        print(f"freed {decimal(cleaning.clean(tools))}")
    elif tools:
        raise typer.BadParameter("it goes with --clean", param_hint="--tools")
    entries = cleaning.entries()
    print(f"{store.root()}, limited to {decimal(cleaning.limit())} by CROSSDOCK_CACHE_LIMIT")
    for kind, name in cleaning.KINDS.items():
        print(f"  {name:14} {decimal(sum(e.size for e in entries if e.kind == kind)):>10}")
