"""A pytest command for a project that has tests and does not say how to run them on a wheel."""

import ast
import configparser
import re
import shlex
import sys
import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from packaging.requirements import Requirement

from crossdock.init.report import Report
from crossdock.init.requirements import Requirements, extras_of
from crossdock.init.survey import Survey
from crossdock.init.tree import Tree

_FOLDERS = ("tests", "test")
_TEST_FILE = re.compile(r"test_.*\.py|.*_test\.py")
_FOR_TESTS = re.compile(r"tests?|testing|dev")
_REQUIREMENTS_FILE = re.compile(r"(?=.*requirements)(?=.*(test|dev))[\w-]+(/[\w-]+)?\.txt")
_PYTEST_FILES = ("pyproject.toml", "pytest.toml", "pytest.ini", "tox.ini", "setup.cfg")
_PLUGINS = {
    "pytest-cov": r"--cov\b",
    "pytest-xdist": r"(^|\s)(-n|--numprocesses|--dist)",
    "pytest-timeout": "--timeout",
}
_BUILD_TOOLS = {"setuptools", "distutils", "Cython", "pyximport", "mypy"}
_MOST_IGNORED = 5


@dataclass(frozen=True)
class Suite:
    steps: list[str]
    sources: list[str]


def is_test_code(path: Path) -> bool:
    return path.suffix == ".py" and (
        path.name == "conftest.py" or bool({*_FOLDERS} & {*path.parts})
    )


def pytest_options(tree: Tree) -> str:
    table = tree.table("tool", "pytest")
    found = [
        table.get("addopts", ""),
        tree.table("tool", "pytest", "ini_options").get("addopts", ""),
    ]
    found += [
        _ini(tree, name, s, "addopts")
        for name in _PYTEST_FILES[2:]
        for s in ("pytest", "tool:pytest")
    ]
    return " ".join(" ".join(map(str, o)) if isinstance(o, list) else str(o) for o in found)


def found_in(survey: Survey, requires: Requirements, report: Report) -> Suite | None:
    """Only where every import can be met. It adds to `requires` what the tests need."""
    tree = survey.tree
    if not (folders := _folders(tree, survey.name)):
        return None
    top = Path(
        *folders[0].parts[: next(i for i, p in enumerate(folders[0].parts) if p in _FOLDERS) + 1]
    )
    code = [path for path in tree.paths if path.suffix == ".py" and path.is_relative_to(top)]
    declared = _declared(requires)
    modules = {
        part for p in tree.paths if p.suffix in (".py", ".pyx") for part in (*p.parts[:-1], p.stem)
    }
    known = {*sys.stdlib_module_names, *modules, "pytest", "_pytest", _module(survey.name)}
    known |= {f"_{name}" for name in known}
    known |= {_module(Requirement(text).name) for text in extras_of(tree)[""]}
    run = [p for p in code if any(map(p.is_relative_to, folders)) and _TEST_FILE.fullmatch(p.name)]
    shared = [path for path in code if path.name in ("conftest.py", "__init__.py")]
    unmet = {
        path: lacking
        for path in (*run, *shared)
        if (
            lacking := {
                n
                for n in _imports(tree, path)
                if n in _BUILD_TOOLS or (n not in known and _module(n) not in declared)
            }
        )
    }
    if len(unmet) > min(_MOST_IGNORED, len(run) // 2) or unmet.keys() & {*shared}:
        names = ", ".join(sorted(set().union(*unmet.values())))
        report.choose(
            f"The tests in {top} are not run, since they import {names}. To run them, set "
            "`smoke.wheel` and `smoke.requires`."
        )
        return None
    text, options = tree.text(*(path for path in code if path not in unmet)), pytest_options(tree)
    imported = {
        _module(n) for n in re.findall(r"""(?:import|from|importorskip\()[ "']+(\w+)""", text)
    }
    plugins = [name for name, option in _PLUGINS.items() if re.search(option, options)]
    wanted = [r for m, rs in declared.items() if m in imported or m.startswith("test") for r in rs]
    named = {requirement.name for requirement in wanted}
    requires.named.clear()
    requires.extras.clear()
    requires.add([*(name for name in ("pytest", *plugins) if name not in named), *map(str, wanted)])
    suite = _command(tree, top, folders, list(unmet), text)
    report.choose(f"`{suite.steps[0]}` runs the tests that were found. Check it under `smoke`.")
    return suite


def _folders(tree: Tree, name: str) -> list[Path]:
    """Those that tox gives to pytest, else the likeliest one that has tests."""
    tests = [path for path in tree.paths if _TEST_FILE.fullmatch(path.name)]
    found = {
        folder
        for path in tests
        for folder in path.parents
        if folder.name in _FOLDERS
        and (len(folder.parts) < 3 or (len(folder.parts) == 3 and folder.parts[0] == "src"))
        and not re.match("examples?|docs?|vendor|third|extern|deps|bench|tools", folder.parts[0])
    }
    if not found:
        return []
    best = min(found, key=lambda f: (len(f.parts), _module(f.parent.name) != _module(name), f))
    words = " ".join(re.findall(r"pytest (.*)", _ini(tree, "tox.ini", "testenv", "commands")))
    named = [Path(word) for word in words.split() if Path(word).is_relative_to(best)]
    return [path for path in dict.fromkeys(named) if tree.has(path)] or [best]


def _command(tree: Tree, top: Path, folders: list[Path], ignored: list[Path], code: str) -> Suite:
    """The tests are copied away from the package's source, which would hide the wheel's."""
    config = [name for name in _PYTEST_FILES if re.search(r"\[(tool.)?pytest", tree.text(name))]
    is_in_package = tree.has(top.parent / "__init__.py") and tree.has(top / "__init__.py")
    packaging = tree.text("pyproject.toml", "setup.py", "setup.cfg")
    if is_in_package and not ignored and not re.search(r"exclude\W[^\]\)]*test", packaging):
        return Suite([f"pytest --pyargs {top.parent.name}.{top.name}"], config)
    data = {
        path.parts[0]
        for path in tree.paths
        if len(path.parts) > 1 and path.parts[0] not in (top.parts[0], "src", "lib")
    }
    data = {
        name
        for name in data
        if re.search(rf"""["'/]{re.escape(name)}["'/]""", code)
        and not tree.has(f"{name}/__init__.py")
    }
    words = ["pytest", *map(str, folders), *(f"--ignore={path}" for path in ignored)]
    return Suite([shlex.join(words)], [str(top), *sorted(data), *config])


def _declared(requires: Requirements) -> dict[str, list[Requirement]]:
    """What the project names for its tests. An import's name is never taken for a package's."""
    tree = requires.tree
    requires.add_groups(filter(_FOR_TESTS.fullmatch, tree.table("dependency-groups")))
    requires.add_extras(" ".join(filter(_FOR_TESTS.fullmatch, extras_of(tree))))
    requires.open_extras()
    if not requires.named:
        paths = (path for path in tree.paths if _REQUIREMENTS_FILE.fullmatch(str(path)))
        requires.add(f"-r{path}" for path in paths)
    requires.add(
        line.strip()
        for line in _ini(tree, "tox.ini", "testenv", "deps").splitlines()
        if ":" not in line
    )
    requires.from_elsewhere.clear()
    declared: dict[str, list[Requirement]] = {}
    for requirement in requires.named.values():
        declared.setdefault(_module(requirement.name), []).append(requirement)
    return declared


def _module(name: str) -> str:
    """What a package's name and its module's have in common, as a rule."""
    return re.sub(r"^(python_|py)|_?py$", "", name.lower().replace("-", "_"))


def _imports(tree: Tree, path: Path) -> Iterator[str]:
    """Those that the file cannot be loaded without."""
    with suppress(SyntaxError, ValueError), warnings.catch_warnings(action="ignore"):
        for node in ast.parse(tree.text(path)).body:
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                yield node.module.partition(".")[0]


def _ini(tree: Tree, name: str, section: str, key: str) -> str:
    config = configparser.ConfigParser(interpolation=None, strict=False)
    with suppress(configparser.Error):
        config.read_string(tree.text(name))
    return config.get(section, key, fallback="")
