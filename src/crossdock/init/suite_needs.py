"""Which of a project's declared requirements its tests need, going by their imports."""

import ast
import re
import sys
from pathlib import Path

from packaging.requirements import Requirement

from crossdock.init.requirements import Requirements, extras_of
from crossdock.init.tree import Tree

PYTEST_FILES = ("pyproject.toml", "pytest.toml", "pytest.ini", "tox.ini", "setup.cfg")
_FOR_TESTS = re.compile(r"tests?|testing|dev")
_REQUIREMENTS_FILE = re.compile(r"(?=.*requirements)(?=.*(test|dev))[\w-]+(/[\w-]+)?\.txt")
# Each by an option or a fixture of its own, since no test imports it.
_PLUGINS = {
    "pytest-asyncio": r"mark\.asyncio",
    "pytest-benchmark": r"--benchmark|def test\w*\([^)]*\bbenchmark\b",
    "pytest-cov": r"--cov\b",
    "pytest-mock": r"def test\w*\([^)]*\bmocker\b",
    "pytest-timeout": r"\A.*--timeout",
    "pytest-xdist": r"\A.*(?<!\S)(-n|--numprocesses|--dist)",
}
_STARTS = re.compile(r"""(?:subprocess\.\w+|Popen)\(\s*\[\s*["']([\w+-]+)["']""")
# A test that imports one of these is likely to want a compiler or the network.
_UNSAFE = {"setuptools", "distutils", "Cython", "pyximport", "mypy", "socket", "requests"}


def pytest_options(tree: Tree) -> str:
    found = [
        tree.table("tool", "pytest", *keys).get("addopts", "") for keys in ((), ["ini_options"])
    ]
    for section in ("pytest", "tool:pytest"):
        found += [tree.ini(name, section, "addopts") for name in PYTEST_FILES[2:]]
    words = (word for each in found for word in (each if isinstance(each, list) else [each]))
    return " ".join(" ".join(map(str, words)).split())


class SuiteNeeds:
    """An import's name is never taken for a package's, since a stranger may own that."""

    def __init__(self, requires: Requirements) -> None:
        self.requires, self.tree = requires, requires.tree
        _add_declared(requires)
        code = (path for path in self.tree.paths if path.suffix in (".py", ".pyx", ".c", ".cpp"))
        names = {part for path in code for part in (*path.parts[:-1], path.stem)}
        names |= {Requirement(text).name for text in extras_of(self.tree)[""]}
        names |= {requirement.name for requirement in requires.named.values()}
        self._at_hand = set(map(_stem, {*names, *sys.stdlib_module_names, "pytest", requires.own}))

    def unmet_by(self, path: Path) -> set[str]:
        """Of the file's unconditional imports, and of the programs that it starts."""
        programs = _STARTS.findall(self.tree.text(path))
        names = {name for name in programs if name not in ("python", "python3", "sh")}
        for node in self.tree.python(path).body:
            if isinstance(node, ast.Import):
                names |= {alias.name.partition(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                names.add(node.module.partition(".")[0])
        return {name for name in names if name in _UNSAFE or _stem(name) not in self._at_hand}

    def keep_those_of(self, code: str) -> None:
        """Leave in `requires` only pytest, its plugins and what `code` imports."""
        imports = re.findall(r"""(?:import|from|importorskip\()[ "']+(\w+)""", code)
        imported, requires = set(map(_stem, imports)), self.requires
        declared = [
            requirement
            for requirement in requires.named.values()
            if requirement.name.startswith("pytest") or _stem(requirement.name) in imported
        ]
        used = f"{pytest_options(self.tree)}\n{code}"
        plugins = [name for name, sign in _PLUGINS.items() if re.search(sign, used)]
        for found in (requires.named, requires.extras, requires.from_elsewhere):
            found.clear()
        requires.add(["pytest", *plugins, *map(str, declared)])


def _add_declared(requires: Requirements) -> None:
    tree = requires.tree
    requires.add_groups(filter(_FOR_TESTS.fullmatch, tree.table("dependency-groups")))
    requires.add_extras(" ".join(filter(_FOR_TESTS.fullmatch, extras_of(tree))))
    requires.open_extras()
    if not requires.named:
        requires.add(f"-r{path}" for path in tree.paths if _REQUIREMENTS_FILE.fullmatch(str(path)))
    requires.add(map(str.strip, tree.ini("tox.ini", "testenv", "deps").splitlines()))


def _stem(name: str) -> str:
    """What a package's name and its module's have in common, as a rule."""
    return re.sub(r"^_*(python_|py)?|_?py$", "", name.lower().replace("-", "_"))
