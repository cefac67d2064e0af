"""The text of each file that `init` writes."""

import itertools
import json
import math
import re
from collections.abc import Iterator
from typing import Any

import yaml

from crossdock.init.report import Report
from crossdock.init.rows import Settings, group_of
from crossdock.init.survey import Survey
from crossdock.systems import PLATFORMS

_OF_EACH_ROW = (
    *("id", "label", "platform", "artifacts", "python", "glibc", "disabled"),
    *("min-os", "builder", "runner", "allow-not-run"),
)
_PLAIN = re.compile(r"[A-Za-z0-9_][\w.=<>+/-]*( [\w.=<>+/-]+)*", re.ASCII)
_WIDTH = 100
_HINTS = {
    "wheel": "Every native module is loaded on an old and a new CPU. To run tests there too:\n"
    "smoke: {requires: pytest, wheel: 'pytest {project}/tests'}",
    "archive": "Name a command to run on an old and a new CPU. What nothing ran is not published.\n"
    "smoke: {archive: bin/NAME --version}",
}


def noxfile(requirement: str) -> str:
    return f"""\
# /// script
# requires-python = ">=3.15"
# dependencies = ["nox", {json.dumps(requirement)}]
# ///
from crossdock import sessions

sessions.register("matrix.yaml")
"""


def matrix(project: Survey, rows: list[Settings], report: Report, requirement: str) -> str:
    kind = "wheel" if project.python else "archive"
    shared = _shared(rows)
    if any("builder" in row for row in rows):
        shared.pop("config-settings", None)  # cibuildwheel refuses them, and no row can clear them
    hint = "" if any("wheel" in row.get("smoke", ()) for row in rows) else _HINTS[kind]
    lines = [
        "# `crossdock plan` checks this file, and `crossdock release` builds and runs every row.",
        f"name: {_flow(project.name)}",
        "",
        "ci:  # after a change here, run `crossdock workflow`",
        f"  crossdock: {json.dumps(requirement)}",
        "",
        *_block({"defaults": {"artifacts": kind, **shared}}, ""),
        *(f"  # {line}" for line in hint.splitlines()),
        "",
        "groups:",
    ]
    for group, members in itertools.groupby(rows, lambda r: group_of(PLATFORMS[r["platform"]])):
        lines += [f"  - name: {group}", "    targets:"]
        for row in members:
            # An sdist is checked with the settings of a row that builds wheels.
            own = row if row.get("artifacts") == "sdist" else _differences(row, shared)
            first, *rest = _block(own, " " * 8)
            one_line = f"      - {_flow(own)}"
            lines += [one_line] if len(one_line) <= _WIDTH else [f"      - {first.lstrip()}", *rest]
        lines.append("")
    lines += [f"# {line}" for line in report.not_carried()]
    return "\n".join(lines).rstrip() + "\n"


def _shared(rows: list[Settings]) -> Settings:
    """What most rows have. A row can replace a list of the defaults, but only add to a mapping."""
    built = [row for row in rows if row.get("artifacts") != "sdist" and "builder" not in row]
    built = [row for row in built if "disabled" not in row] or built
    shared: Settings = {}
    for name in dict.fromkeys(name for row in built for name in row if name not in _OF_EACH_ROW):
        values = [row.get(name) for row in built]
        if name == "smoke":
            shared[name] = _shared([value or {} for value in values])
        elif any(isinstance(value, dict) for value in values):
            pairs = (values[0] or {}).items()
            shared[name] = {k: v for k, v in pairs if all((o or {}).get(k) == v for o in values)}
        else:
            shared[name] = max(values, key=values.count)
    return {name: value for name, value in shared.items() if value}


def _differences(row: Settings, shared: Settings) -> Settings:
    own: Settings = {}
    for name in row | shared:
        value, default = row.get(name), shared.get(name)
        if isinstance(default, dict):
            # Only `smoke` holds settings, whose lists can be cleared. The others hold the user's.
            inner = _differences(value or {}, default) if value or name == "smoke" else {}
            if inner:
                own[name] = inner
        elif value != default and (value or value == ""):
            own[name] = value
        elif default and not value and isinstance(default, list | bool):
            own[name] = type(default)()
    return own


def _block(settings: Settings, indent: str) -> Iterator[str]:
    for name, value in settings.items():
        key = f"{indent}{_flow(name)}:"
        is_short = len(line := f"{key} {_flow(value)}") <= _WIDTH
        if isinstance(value, dict) and (name == "defaults" or value.get("wheel") or not is_short):
            yield key
            yield from _block(value, f"{indent}  ")
        elif isinstance(value, list) and not is_short:
            yield key
            yield from (f"{indent}  - {_flow(item)}" for item in value)
        else:
            yield line


def _reads_back(text: str) -> bool:
    """To other YAML readers than ours, 3.10 is 3.1 and ON is true."""
    try:
        return not isinstance(value := yaml.safe_load(text), bool) and str(value) == text
    except ValueError:
        return False


def _flow(value: Any) -> str:
    match value:
        case dict():
            return f"{{{', '.join(f'{_flow(k)}: {_flow(v)}' for k, v in value.items())}}}"
        case list():
            return f"[{', '.join(map(_flow, value))}]"
        case str() if _PLAIN.fullmatch(value) and _reads_back(value):
            return value
        case str() if value.isprintable():
            return f"'{value.replace("'", "''")}'"
        case str():
            return yaml.safe_dump(value, default_style='"', width=math.inf).strip()
    return json.dumps(value)
