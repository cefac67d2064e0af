import typer

from crossdock.cli import closing, options


def command(
    context: typer.Context,
    only: options.Only = None,
    tag: options.Tag = None,
    out: options.Out = None,
    matrix: options.Matrix = options.DEFAULT_MATRIX,
) -> None:
    """Run the files that `build` left in the output folder."""
    from crossdock import pipeline
    from crossdock.plan import make_plan

    plan = make_plan(matrix, tag, out)
    closing.report(context, pipeline.smoke(plan, options.row_ids(only)))
