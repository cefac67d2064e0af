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
    no_cache: options.NoCache = False,
    matrix: options.Matrix = options.DEFAULT_MATRIX,
) -> None:
    """Build and audit rows without running them."""
    plan = make_plan(matrix, tag, out)
    closing.report(
        context,
        plan,
        pipeline.release(
            plan,
            options.names(only),
            pythons=options.names(python),
            use_cache=not no_cache,
            run=False,
        ),
    )
