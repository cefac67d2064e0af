import json
from collections import defaultdict
from collections.abc import Iterator
from typing import Annotated

import typer
lazy from rich.text import Text

from crossdock.cli import options
from crossdock.manifest import vouchers_in
lazy from crossdock.build import sdks
lazy from crossdock.build.rows import RowPlan
lazy from crossdock.check.forecast import forecast
lazy from crossdock.cli.grid import Grid, Row, row_of
lazy from crossdock.matrix.machines import native_runners
lazy from crossdock.plan import Plan, make_plan
lazy from crossdock.release.jobs import build_jobs
lazy from crossdock.render import columns, installers
lazy from crossdock.support.console import terminal
lazy from crossdock.support.console.grid import fill


def command(
    as_json: Annotated[bool, typer.Option("--json", help="Print it for a program.")] = False,
    list_files: Annotated[
        bool, typer.Option("--files", help="List every file name, however many there are.")
    ] = False,
    python: options.Python = None,
    tag: options.Tag = None,
    out: options.Out = None,
    matrix: options.Matrix = options.DEFAULT_MATRIX,
) -> None:
    """Check the matrix, and show the tag, the rows and their files."""
    plan = make_plan(matrix, tag, out)
    files = _files(plan, options.names(python))
    if as_json:
        print(json.dumps(_as_data(plan, files), indent=2))
        return
    print(f"{plan.matrix.name} {plan.tag}" + f", version {plan.version}" * bool(plan.version))
    if list_files or not columns.needs_grid(files.values()):
        print(_as_list(plan, files))
    else:
        terminal().print(Text("\n").join(_as_grid(plan, files)), soft_wrap=True)
    if names := _installers(plan):
        print(f"\nIf the archives hold programs: {', '.join(names)}")


def _installers(plan: Plan) -> list[str]:
    return installers.forecast(plan.matrix.name, [row.system for row in plan.rows if row.archive])


def _files(plan: Plan, pythons: list[str] | None) -> dict[str, list[str]]:
    names: dict[str, list[str]] = {row.id: [] for row in plan.rows}
    has_rows = not all(row.disabled for row in plan.rows)
    for build in plan.builds(None, pythons) if has_rows else ():
        names[build.plan.id] += build.file_names
    return names


def _as_data(plan: Plan, files: dict[str, list[str]]) -> dict[str, object]:
    return {
        "name": plan.matrix.name,
        "tag": plan.tag,
        "version": plan.version,
        "commit": plan.identity.commit,
        "dirty": plan.identity.dirty,
        "rows": [_row_data(row, files[row.id]) for row in plan.rows],
        "installers": _installers(plan),
        "jobs": _jobs(plan),
    }


def _jobs(plan: Plan) -> dict[str, list[dict[str, str]]]:
    """The workflow's two fan-outs."""
    jobs = build_jobs(plan)
    return {
        "build": [
            {"id": job.id, "runner": job.runner, "rows": ",".join(row.id for row in job.rows)}
            for job in jobs
        ],
        "smoke": [
            {"id": row.id, "runner": runner, "build": job.id}
            for job in jobs
            for row in job.rows
            for runner in native_runners(row.row)
        ],
    }


def _row_data(row: RowPlan, files: list[str]) -> dict[str, object]:
    return {
        "id": row.id,
        "label": row.row.label or row.id,
        "group": row.group,
        "platform": row.row.platform,
        "disabled": row.disabled and row.disabled.model_dump(),
        "files": files,
        "missing": _missing(row),
        "cpus": list(row.cpus) if row.wheels or row.archive else [],
    }


def _missing(row: RowPlan) -> list[str]:
    return [] if row.disabled else list(sdks.missing(row.row))


def _as_grid(plan: Plan, files: dict[str, list[str]]) -> Iterator[Text]:
    targets = {
        row.id: row.unbuilt() if row.disabled else forecast(row, files[row.id])
        for row in plan.rows
        if row.disabled or files[row.id]
    }
    vouchers = vouchers_in(targets.values())
    rows = [
        row_of(row.id, targets[row.id], vouchers)
        if row.id in targets
        else Row(row.id, note="none for these Pythons")
        for row in plan.rows
    ]
    grid = Grid(rows, is_plan=True)
    yield from (Text(), *grid.lines(), Text())
    lacking = defaultdict(list)
    for row in plan.rows:
        for reason in _missing(row):
            lacking[reason].append(row.id)
    for reason, ids in lacking.items():
        yield Text(fill("", [f"{', '.join(ids)} cannot be built here: {reason}"]))
    if any(len(columns.of_build(b).keys() & r.wheels) > 1 for r in plan.rows for b in r.builds):
        yield Text("Only the build shows the wheels' tags, so one may serve several Pythons.")
    yield Text(
        f"{sum(map(len, files.values()))} files; `crossdock plan --files` lists their names."
    )


def _as_list(plan: Plan, files: dict[str, list[str]]) -> str:
    lines = []
    group = None
    for row in plan.rows:
        if row.group != group:
            group = row.group
            lines += ["", group]
        if row.disabled:
            lines.append(f"  {row.id}: disabled: {row.disabled.reason}")
            continue
        runs = f": runs on {', '.join(row.cpus)}" if row.wheels or row.archive else ""
        lines += [f"  {row.id}{runs}", *(f"    {name}" for name in files[row.id])]
        lines += [f"    cannot be built here: {reason}" for reason in _missing(row)]
    return "\n".join(lines)
