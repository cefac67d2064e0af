import shlex
from typing import Annotated

import typer

from crossdock.cli import options
lazy from crossdock.plan import make_plan
lazy from crossdock.publish.tagging import create_tag
lazy from crossdock.source.git import Repository


def command(
    version: Annotated[
        str | None, typer.Argument(metavar="[vX.Y.Z]", help="A version. Default: b<N>.")
    ] = None,
    tag: Annotated[str | None, typer.Option("--tag", hidden=True)] = None,
    out: options.Out = None,
    matrix: options.Matrix = options.DEFAULT_MATRIX,
) -> None:
    """Create HEAD's release tag, ready to push."""
    plan = make_plan(matrix, version or tag, out)
    news = "is now" if create_tag(plan, matrix.name) else "was already"
    refs = filter(None, (Repository(plan.root).branch(), plan.tag))
    print(f"HEAD {news} tagged {plan.tag}. To release it:")
    print(f"  git push --atomic origin {shlex.join(refs)}")
