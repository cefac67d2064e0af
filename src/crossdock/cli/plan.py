import json
from typing import Annotated

import typer

from crossdock.cli import options
lazy from crossdock.build import sdks
lazy from crossdock.build.rows import RowPlan
lazy from crossdock.plan import Plan, make_plan


def command(
    as_json: Annotated[bool, typer.Option("--json", help="Print it for a program.")] = False,
    python: options.Python = None,
    tag: options.Tag = None,
    out: options.Out = None,
    matrix: options.Matrix = options.DEFAULT_MATRIX,
) -> None:
    """Check the matrix, and show the tag, the rows and their file names."""
    plan = make_plan(matrix, tag, out)
    files = _files(plan, options.names(python))
    print(json.dumps(_as_data(plan, files), indent=2) if as_json else _as_text(plan, files))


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
        "jobs": _jobs(plan),
    }


def _jobs(plan: Plan) -> dict[str, list[dict[str, str]]]:
    """The workflow's two fan-outs."""
    rows = [planned.row for planned in plan.rows if not planned.disabled]
    return {
        "build": [{"id": row.id, "runner": row.runner} for row in rows],
        "smoke": [{"id": row.id, "runner": row.native_runner} for row in rows if row.native_runner],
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


def _as_text(plan: Plan, files: dict[str, list[str]]) -> str:
    lines = [f"{plan.matrix.name} {plan.tag}" + f", version {plan.version}" * bool(plan.version)]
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
