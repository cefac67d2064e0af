from crossdock.cli import options
lazy from crossdock.plan import make_plan
lazy from crossdock.publish.publisher import Publisher, Request


def command(
    github: options.GitHub = False,
    index: options.Index = None,
    simple_url: options.SimpleUrl = None,
    no_pypi_rules: options.NoPypiRules = False,
    baseline: options.Baseline = None,
    dry_run: options.DryRun = False,
    tag: options.Tag = None,
    out: options.Out = None,
    matrix: options.Matrix = options.DEFAULT_MATRIX,
) -> None:
    """Publish HEAD's release from the output folder. Running it again is always safe."""
    request = Request(
        github, index, simple_url, not no_pypi_rules, dry_run, baseline and baseline.lower()
    )
    print(*Publisher(make_plan(matrix, tag, out), request).publish(), sep="\n")
