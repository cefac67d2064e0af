"""Each run of cibuildwheel in a project's GitHub workflows, with its `CIBW_*` variables."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from crossdock.init.cibw.expressions import EXPRESSION, Contexts, as_text, expand, may_hold
from crossdock.init.report import Report
from crossdock.render.workflow import workflow_path
from crossdock.support import files

_COMMAND = re.compile(
    r"^(?![ \t]*(?:#|echo))(?!.*\binstall\b).*?(?<![\w./-])cibuildwheel(?:[=@~]\S+)?(?!\S)(.*)",
    re.M,
)
_OPTION = re.compile(
    r"""--(platform|archs|only|config-file|enable|output-dir)[ =]+"""
    r"""("[^"]*"|'[^']*'|(?:\$\{\{.*?\}\}|\S)+)"""
)
_EXPORT = re.compile(r"""^([ \t]*)echo (["']?)(CIBW_\w+)=(.*)\2 *>> *"?\$\{?GITHUB_ENV""", re.M)
_NOT_FOR_RELEASES = re.compile("test|nightly|bench|lint")
_OTHER_SERVICES = (".*.yml", "a*.yml", ".circleci/*.yml", ".github/actions/*/action.y*ml")
# A line of a script that prepares no source.
_ROUTINE = re.compile(
    r"\s*(#|$|(echo|set|ls|sudo|docker|git|pip|if|else|fi|from|import)\b)|.*\b(install|cibuildwheel|venv)\b"
    r"|.* (-VV?|--version)$"
)
_SYSTEMS = {"macos": "macOS", "windows": "Windows", "linux": "Linux"}
_MOST_JOBS = 256  # that GitHub makes of one matrix
_ONLY_IN_A_RUN = "only a run of the workflow has the value; check the rows, and set it there"


@dataclass(frozen=True)
class Run:
    """Its command line is given as variables too: `--only` as CIBW_ONLY."""

    env: dict[str, str] = field(default_factory=dict)
    runner: str | None = None  # None where any machine may run it
    earlier_steps: tuple[str, ...] = ()  # of its job, which may have prepared the source

    @property
    def platform(self) -> str | None:
        named = self.env.get("CIBW_PLATFORM", "auto") or "auto"
        return named if named != "auto" else self.runner and _system_of(self.runner)


class _Loader(yaml.BaseLoader):
    """Keeps 3.10 as it was typed, and knows only `true` and `false` for something else."""

    def construct_scalar(self, node: Any) -> Any:
        is_truth = not node.style and node.value in ("true", "false")
        return node.value == "true" if is_truth else node.value


def runs(root: Path, report: Report) -> list[Run]:
    folder = workflow_path(root).parent
    found: dict[str, list[Run]] = {}
    for path in sorted(folder.glob("*.y*ml")):
        try:
            if b"cibuildwheel" in (data := path.read_bytes()).replace(b"\0", b""):
                every = _in_workflow(yaml.load(data, _Loader))
                found[path.name] = [run for run in every if _builds(root, folder.parents[1], run)]
        except OSError, yaml.YAMLError, AttributeError, TypeError, RecursionError:
            report.leave(path.name, "", "it cannot be read as a workflow; mend it, and start again")
    found = {name: every for name, every in found.items() if every}
    chosen = [name for name in found if not _NOT_FOR_RELEASES.search(name)] or list(found)
    for name in chosen:
        report.carry(f"the settings in {name}")
        for step in (
            s for run in found[name] if run.platform == "linux" for s in run.earlier_steps
        ):
            reason = "it ran before cibuildwheel; if the build needs it, put it in `before-build`"
            report.leave(f"steps of {name}", step, reason)
    checkout = folder.parents[1]
    for path in sorted(path for glob in _OTHER_SERVICES for path in checkout.glob(glob)):
        if path.is_file() and "CIBW_" in files.lenient_text(path):
            reason = "only GitHub's workflows are read; move them to [tool.cibuildwheel] first"
            report.leave("CIBW_* variables", str(path.relative_to(checkout)), reason)
    return [_without_unknowns(run, name, report) for name in chosen for run in found[name]]


def _builds(root: Path, checkout: Path, run: Run) -> bool:
    """A repository may hold several packages."""
    package = checkout / run.env.get("CIBW_PACKAGE_DIR", ".")
    return not package.is_dir() or package.resolve() == root.resolve()


def _without_unknowns(run: Run, workflow: str, report: Report) -> Run:
    env = {}
    for name, value in run.env.items():
        if not EXPRESSION.search(value):
            env[name] = value
        elif re.match("CIBW_(TEST_)?ENVIRONMENT(?!_PASS)", name):
            env[name] = EXPRESSION.sub("${UNKNOWN}", value)  # its other variables still hold
        elif name.startswith("CIBW_") and not re.search("MACOS|WINDOWS|MUSLLINUX|_DIR$", name):
            report.leave(
                workflow, re.sub(r"(?<=MANYLINUX_)\w+(?=_IMAGE)", "*", name), _ONLY_IN_A_RUN
            )
            if name.startswith(("CIBW_ONLY", "CIBW_ARCHS")):
                run = Run(run.env)
    return Run(env, run.runner)


def _in_workflow(workflow: Any) -> Iterator[Run]:
    triggers = workflow.get("on") if isinstance(workflow.get("on"), dict) else {}
    inputs = {
        key: spec.get("default")
        for trigger in triggers.values()
        if isinstance(trigger, dict)
        for key, spec in (trigger.get("inputs") or {}).items()
    }
    for job in workflow.get("jobs", {}).values():
        if "cibuildwheel" not in as_text(job.get("steps")):
            continue
        for matrix in _combinations((job.get("strategy") or {}).get("matrix", {})):
            contexts: dict[str, Any] = {"matrix": matrix, "inputs": inputs, "env": {}}
            runner = expand(job.get("runs-on"), contexts).lower()
            if is_known := not EXPRESSION.search(runner):
                contexts["runner"] = {"os": _SYSTEMS[_system_of(runner)]}
            for scope in (workflow, job):
                contexts["env"] |= _variables(scope, contexts)
            yield from _in_steps(job["steps"], contexts, runner if is_known else None)


def _system_of(runner: str) -> str:
    return next((name for name in _SYSTEMS if name in runner), "linux")


def _combinations(matrix: Any) -> list[Any]:
    """As GitHub makes jobs of `strategy.matrix`. What a run works out stays an expression."""
    if not isinstance(matrix, dict) or isinstance(matrix.get("include"), str):
        return ["${{ matrix }}"]
    axes = {
        key: values if isinstance(values, list) else [values]
        for key, values in matrix.items()
        if key not in ("include", "exclude")
    }
    product = itertools.islice(itertools.product(*axes.values()), 16 * _MOST_JOBS) if axes else ()
    excluded = [entry for entry in matrix.get("exclude") or () if isinstance(entry, dict)]
    jobs = [dict(zip(axes, values, strict=True)) for values in product]
    jobs = [j for j in jobs if not any(all(j.get(k) == e[k] for k in e) for e in excluded)]
    added = []
    for entry in matrix.get("include") or ():
        fitting = [job for job in jobs if all(job[k] == entry[k] for k in entry if k in axes)]
        for job in fitting:
            job |= entry
        added += [entry] * (not fitting)
    return [*jobs, *added][:_MOST_JOBS] or [{}]


def _variables(scope: Any, contexts: Contexts, key: str = "env") -> dict[str, str]:
    table = scope.get(key) if isinstance(scope.get(key), dict) else {}
    return {name: expand(value, contexts).strip() for name, value in table.items()}


def _in_steps(steps: list[Any], contexts: dict[str, Any], runner: str | None) -> Iterator[Run]:
    earlier: tuple[str, ...] = ()
    for step in (step for step in steps if may_hold(step.get("if", True), contexts)):
        script = expand(step.get("run"), contexts).replace("\\\n", " ")
        for indent, _, name, value in _EXPORT.findall(script):
            # An indented line is under some condition of the script's.
            contexts["env"][name] = "${{ script }}" if indent or "$" in value else value
        env = contexts["env"] | _variables(step, contexts)
        if as_text(step.get("uses")).lower().startswith("pypa/cibuildwheel"):
            yield Run(env | _as_variables(_variables(step, contexts, "with")), runner, earlier)
        for arguments in _COMMAND.findall(script):
            if "--print-build-identifiers" not in arguments:
                options = {name: value.strip("\"'") for name, value in _OPTION.findall(arguments)}
                options = {k: "${{ script }}" if "$" in v else v for k, v in options.items()}
                folder = re.search(r"(?<!\S)[\w.][\w./-]*(?!\S)", _OPTION.sub("", arguments))
                inside = expand(step.get("working-directory", "."), contexts)
                options["package-dir"] = str(Path(inside, folder[0] if folder else "."))
                yield Run(env | _as_variables(options), runner, earlier)
        earlier += tuple(line for line in script.splitlines() if not _ROUTINE.match(line))[:1]


def _as_variables(options: dict[str, str]) -> dict[str, str]:
    return {f"CIBW_{k.upper().replace('-', '_')}": value for k, value in options.items() if value}
