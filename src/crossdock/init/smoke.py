"""cibuildwheel's `test-*` settings, as a row's `smoke`."""

import re
import shlex
from typing import Any

from crossdock.fetch import known_packages
from crossdock.init import environment, libraries, shell, suite, trimming
from crossdock.init.cibw.options import Options
from crossdock.init.report import Report
from crossdock.init.requirements import Requirements
from crossdock.init.survey import Survey
from crossdock.init.tree import Tree

_TIMEOUT = 3600
_PROJECT_PATH = re.compile(r"""(\s(?:-\S+|\d?>+))?\s+(["']?)\{project\}/([\w./-]+)\2(?=\s|$)""")
# After one of these, a path is something to write or to pass over, and need not exist.
_NEED_NOT_EXIST = re.compile(
    r"\d?>+|-o|--[\w-]*(xml|html|json|out|output|report|log|file|dir|temp|ignore|deselect)"
)
_TOX = re.compile(r"(python3? -m )?tox\b")
_TASK_RUNNER = re.compile(r"(python3? -m )?(make|nox|hatch|pdm|poetry|just|invoke|spin)\b")
_BARE_UNITTEST = re.compile(r"python3? -m unittest( discover)?( -[bfqv])*")
_SETTINGS = ("command", "requires", "extras", "groups", "sources", "environment")


def smoke(survey: Survey, options: Options, report: Report) -> dict[str, Any]:
    if options.skips_tests:
        report.carry("test-skip")
        return {}
    tree, requires = survey.tree, Requirements(survey.tree, survey.name)
    before, script = (shell.read(options[name], tree) for name in ("before-test", "test-command"))
    requires.add([*options["test-requires"].split(), *before.pip_arguments, *script.pip_arguments])
    requires.add_groups(options["test-groups"].split())
    requires.add_extras(options["test-extras"])
    if any(map(_TOX.match, script.steps)):
        report.leave("test-command", "tox", "it would build the project again, so pytest is run")
        script.steps = []
    absent = _absent(script.steps, options, requires) if script.steps else []
    absent = [name for name in absent if not _may_make(before, name)]
    absent += _lost_packages(script.steps, tree)
    for name in absent[:1]:
        report.leave("test-command", options["test-command"], shell.not_here(name))
    if script.steps and not absent:
        found = _carried(before, script.steps, options, tree, report)
    else:
        found = suite.found_in(requires, report)
    if not found:
        return {}
    variables = _variables(options, tree, report)
    if any(re.search(r"(^|-m )pip ", step) for step in found.steps):
        requires.add(["pip"])
    for item in requires.from_elsewhere:
        report.leave("pip install", item, "test dependencies come from your index, or from Debian")
    packages = map(known_packages.in_debian, before.system_packages)
    return {
        "wheel": shell.commands(found.steps, variables),
        "requires": trimming.needed(requires, " ".join(found.steps), report),
        "extras": list(requires.extras),
        "sources": found.sources,
        "packages": sorted(set(filter(None, packages))),
        "timeout": _TIMEOUT,
    }


def _absent(steps: list[str], options: Options, requires: Requirements) -> list[str]:
    """What the command cannot do without, and this folder lacks."""
    tree, named = requires.tree, shlex.split(options["test-sources"])
    sources = [name for name in named if tree.has(name)]
    absent = [*requires.absent, *(named if not sources else ())]
    absent += [
        name
        for name in named
        if name not in sources and any(re.search(rf"\s{re.escape(name)}\b", step) for step in steps)
    ]
    for step in steps:
        if not any(map(tree.has, paths := _inputs(step))):
            absent += paths
    return absent


def _carried(
    before: shell.Script, steps: list[str], options: Options, tree: Tree, report: Report
) -> suite.Suite | None:
    if reason := _obstacle(before, steps, tree):
        report.leave("test-command", options["test-command"], reason)
        return None
    for name in ("before-test", *(f"test-{name}" for name in _SETTINGS)):
        if options[name]:
            report.carry(name)

    # An sdist often leaves some of the test folders out.
    def if_present(found: re.Match[str]) -> str:
        is_there = tree.has(found[3]) or _may_make(before, found[3])
        return found[0] if is_there or not _is_input(found) else found[1] or ""

    sources = [name for name in shlex.split(options["test-sources"]) if tree.has(name)]
    preparing = [f"(cd {{project}} && {' && '.join(before.steps)})"] * bool(before.steps)
    return suite.Suite([*preparing, *(_PROJECT_PATH.sub(if_present, s) for s in steps)], sources)


def _lost_packages(steps: list[str], tree: Tree) -> list[str]:
    """unittest looks only into packages, and an sdist often leaves out an empty __init__.py."""
    if len(steps) != 1 or not _BARE_UNITTEST.fullmatch(steps[0]):
        return []
    tests = [path for path in tree.paths if path.match("test*.py")]
    needed = [f"{path.parts[0]}/__init__.py" if path.parts[1:] else str(path) for path in tests]
    return [] if any(map(tree.has, needed)) else needed


def _may_make(before: shell.Script, name: str) -> bool:
    return any(name in step for step in before.steps)


def _is_input(found: re.Match[str]) -> bool:
    return not _NEED_NOT_EXIST.fullmatch((found[1] or "").strip())


def _inputs(step: str) -> list[str]:
    return [found[3] for found in _PROJECT_PATH.finditer(step) if _is_input(found)]


def _obstacle(before: shell.Script, steps: list[str], tree: Tree) -> str | None:
    for name in before.system_packages:
        if not (libraries.is_a_tool(name) or known_packages.in_debian(name)):
            return f"it needs {name}; name Debian's package under `smoke.packages`"
    if runner := next(filter(None, map(_TASK_RUNNER.match, steps)), None):
        return f"{runner[2]} may build or install; put the command that it runs in `smoke.wheel`"
    return next(filter(None, (shell.obstacle(s, tree) for s in (*before.steps, *steps))), None)


def _variables(options: Options, tree: Tree, report: Report) -> dict[str, str]:
    """cibuildwheel's tests also see the build's variables, of which most mean nothing to them."""
    of_build = environment.evaluated(options["environment"], options.passed)
    code = tree.text(*(p for p in tree.paths if of_build and suite.is_test_code(p)))
    read = {
        name: value
        for name, value in of_build.items()
        if name.startswith(("PYTEST_", "PYTHON")) or re.search(f"[\"']{re.escape(name)}[\"']", code)
    }
    own = environment.evaluated(options["test-environment"])
    return environment.portable("environment", read, report) | environment.portable(
        "test-environment", own, report
    )
