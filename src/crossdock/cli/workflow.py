from typing import Annotated

import typer

from crossdock.cli import options
lazy from crossdock.render.workflow import Workflow


def command(
    check: Annotated[
        bool, typer.Option("--check", help="Write nothing; fail if the file is stale.")
    ] = False,
    matrix: options.Matrix = options.DEFAULT_MATRIX,
) -> None:
    """Generate .github/workflows/release.yml from the matrix."""
    workflow = Workflow.for_matrix(matrix)
    if check:
        workflow.check()
    else:
        workflow.write()
    print(f"{workflow.path} is up to date" if check else f"wrote {workflow.path}")
