"""cibuildwheel's settings for building and repairing a wheel, as a row's."""

import re
import shlex
from typing import Any

from cibuildwheel.frontend import parse_config_settings

from crossdock.init import cmake_options, environment, libraries, shell
from crossdock.init.cibw.options import Options
from crossdock.init.report import Report
from crossdock.init.requirements import Requirements
from crossdock.init.survey import Survey

_REPLACED = {
    "build-frontend": "crossdock calls the back end itself",
    "build-verbosity": "each build's log has all of its output",
    "container-engine": "there are no containers",
    "dependency-versions": "to bound a build tool, use `build-requires`",
    "audit-command": "crossdock audits every wheel; add a check of your own to `repair-wheel`",
}
_OUR_OWN_STEP = re.compile(
    r"\b(auditwheel|abi3audit|delocate-\w+|delvewheel)\b|^(cp|mv) \S*\{wheel\}\S* \S*\{dest_dir\}"
)
_REPAIRED_WHEEL = re.compile(r"""["']?\{dest_dir\}["']?/\S*\*\S*""")
_NOT_FOR_THE_BUILD = re.compile(r"pip|uv|build|tox|nox|twine|auditwheel|abi3audit|delvewheel")
# Some packages compile only when asked, and their sdists lack the workflow that asks.
_OPT_IN = re.compile(r"""(?:getenv|environ\.get)\(\s*["'](\w*USE_(MYPYC|CYTHON))["']""")
_TRAINING = re.compile(r"""(?:getenv|environ\.get)\(\s*["'](\w*PGO\w*)["'],\s*["']1["']""")


def build_settings(survey: Survey, options: Options, report: Report) -> dict[str, Any]:
    tree, requires = survey.tree, Requirements(survey.tree, survey.name)
    for name in filter(options.values.__contains__, _REPLACED):
        report.leave(name, "", _REPLACED[name])
    env = environment.evaluated(options["environment"], options.passed)
    passed = [name for name in options["environment-pass"].split() if not env.get(name)]
    env = {name: value for name, value in env.items() if name not in passed}
    settings = _config_settings(options, report)
    is_cmake = survey.python and survey.python.uses_scikit_build
    defines = cmake_options.take(env, settings, tree, report) if is_cmake else {}
    bounds = _constraints(env, survey)
    packages, before = libraries.required(tree, defines, report), []
    for name in ("before-all", "before-build"):
        script = shell.read(options[name], tree)
        requires.add(script.pip_arguments)
        found = libraries.for_the_build(name, script.system_packages, tree, report)
        steps = _runnable(name, script.steps, survey, report)
        packages |= found
        before += shell.commands(steps)
        if found or steps or script.pip_arguments:
            report.carry(name)
    repair, external = _repair(options["repair-wheel-command"], requires, survey, report)
    requires.open_extras()
    for item in (*requires.absent, *requires.from_elsewhere):
        reason = "it is not in this folder or on the index; name its packages in `build-requires`"
        report.leave("pip install", item, reason)
    tools = [t for t, r in requires.named.items() if not _NOT_FOR_THE_BUILD.fullmatch(r.name)]
    variables = environment.portable("environment", env, report)
    for name, value in {
        "environment": variables or defines or bounds,
        "environment-pass": passed or options.passed,
        "config-settings": settings,
        "repair-wheel-command": repair or external,
    }.items():
        if value and options[name]:
            report.carry(name)
    return {
        "packages": sorted(packages),
        "build-requires": list(dict.fromkeys([*tools, *bounds])),
        "env": variables or _opt_ins(survey, report),
        "pass-env": passed,
        "defines": defines,
        "config-settings": {k: v[0] if len(v) == 1 else v for k, v in settings.items()},
        "before-build": before,
        "repair-wheel": repair,
        "external-libraries": external,
    }


def _config_settings(options: Options, report: Report) -> dict[str, list[str]]:
    settings = {}
    for key, value in parse_config_settings(options["config-settings"]).items():
        values = [value] if isinstance(value, str) else list(value)
        if key in ("build-dir", "builddir"):
            report.leave("config-settings", key, "every build gets an empty folder of its own")
        elif re.search(r"\{(project|package)\}|(^|[ =])/\w|://", " ".join(values)):
            report.leave("config-settings", key, "it names a place; give a path from the source")
        else:
            settings[key] = values
    return settings


def _constraints(env: dict[str, str | None], survey: Survey) -> list[str]:
    """The bounds in pip's constraints files, which leave `env`, on what the project builds with."""
    bounds, tree = Requirements(survey.tree, survey.name), survey.tree
    for name in list(filter(environment.CONSTRAINTS.fullmatch, env)):
        if tree.has(path := re.sub(r"^(/project|\{project\})/", "", env[name] or "\n")):
            bounds.add(["-r", path])
            del env[name]
    text = tree.text("pyproject.toml").lower()
    return [line for line, bound in bounds.named.items() if bound.name.lower() in text]


def _runnable(setting: str, steps: list[str], survey: Survey, report: Report) -> list[str]:
    """All or none, since the steps around a download unpack and install it."""
    for step in steps:
        if reason := shell.obstacle(step, survey.tree):
            others = ", and the steps around it" * (len(steps) > 1)
            report.leave(setting + others, step, reason)
            return []
    return steps


def _repair(
    text: str, requires: Requirements, survey: Survey, report: Report
) -> tuple[list[str], list[str]]:
    """The project's own steps, and the libraries that it keeps out of the wheel."""
    setting, script = "repair-wheel-command", shell.read(text, survey.tree)
    requires.add(script.pip_arguments)
    external, steps = [], []
    for step in script.steps:
        if _OUR_OWN_STEP.search(step):
            words = " ".join(shlex.split(step))
            external += re.findall(r"--exclude[ =]([^\s$]+)(?!\S)", words)
        elif shell.calls(step, "auditwheel", survey.tree):
            advice = "move its other work into a script for `repair-wheel`"
            report.leave(setting, step, f"it calls auditwheel, as crossdock does later; {advice}")
        else:
            steps.append(_REPAIRED_WHEEL.sub("{wheel}", step).replace("{dest_dir}", "{output}"))
    return shell.commands(_runnable(setting, steps, survey, report)), external


def _opt_ins(survey: Survey, report: Report) -> dict[str, str]:
    tree = survey.tree
    backend = tree.table("build-system").get("backend-path", ())
    own = (path for path in tree.paths if str(path.parent) in backend and path.suffix == ".py")
    installed = tree.text("pyproject.toml", *own).lower()
    found = _OPT_IN.findall(tree.text("setup.py"))
    names = [name for name, compiler in found if compiler.lower().removesuffix("c") in installed]
    if tree.table("tool", "hatch", "build", "targets", "wheel", "hooks", "mypyc"):
        names.append("HATCH_BUILD_HOOKS_ENABLE")
    for name in names[:1]:
        report.choose(f"{name}=1 under `env`, since the project compiles only when asked.")
    training = _TRAINING.findall(tree.text("setup.py"))
    for name in training:
        report.choose(
            f"{name}=0 under `env`. A profile-guided build works only for manylinux, and only in a "
            "Python that can be run here; turn it on for such rows."
        )
    return dict.fromkeys(names[:1], "1") | dict.fromkeys(training, "0")
