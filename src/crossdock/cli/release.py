import typer

from crossdock.cli import closing, options
lazy from crossdock import pipeline
lazy from crossdock.plan import make_plan
lazy from crossdock.publish.publisher import Publisher, Request


def command(
    context: typer.Context,
    only: options.Only = None,
    python: options.Python = None,
    tag: options.Tag = None,
    out: options.Out = None,
    no_cache: options.NoCache = False,
    github: options.GitHub = False,
    index: options.Index = None,
    simple_url: options.SimpleUrl = None,
    no_pypi_rules: options.NoPypiRules = False,
    dry_run: options.DryRun = False,
    matrix: options.Matrix = options.DEFAULT_MATRIX,
) -> None:
    """Build, audit and run every row, and write the release."""
    plan = make_plan(matrix, tag, out)
    request = Request(github, index, simple_url, not no_pypi_rules, dry_run)
    publisher = None if request == Request() else Publisher(plan, request)
    closing.report(
        context,
        plan,
        pipeline.release(
            plan, options.names(only), pythons=options.names(python), use_cache=not no_cache
        ),
    )
    if publisher:
        print(*publisher.publish(), sep="\n")
