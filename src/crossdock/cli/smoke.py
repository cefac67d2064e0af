import typer

from crossdock.cli import closing, options
lazy from crossdock import pipeline
lazy from crossdock.plan import make_plan


def command(
    context: typer.Context,
    only: options.Only = None,
    python: options.Python = None,
    tag: options.Tag = None,
    out: options.Out = None,
    matrix: options.Matrix = options.DEFAULT_MATRIX,
) -> None:
    """Run the files that `build` left in the output folder."""
    plan = make_plan(matrix, tag, out)
    closing.report(
        context, plan, pipeline.smoke(plan, options.names(only), pythons=options.names(python))
    )
