"""What a first matrix can take from the project."""

import re
import shlex
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from packaging.dependency_groups import resolve_dependency_groups
from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from crossdock.errors import InputError
from crossdock.source.project import Project

_SHELL_SYNTAX = re.compile(r"[|&;<>$*?\n`]|^\w+=|^cd ")
_PROJECT_PATH = re.compile(r"(?<=\s)\{project\}/([\w./-]+)(?=\s|$)")
_CMAKE_COMMENT = re.compile(r"#.*")


@dataclass(frozen=True)
class Survey:
    name: str
    is_python: bool
    builder: str = "cmake"
    needs_python_headers: bool = False
    has_ctest: bool = False
    smoke: dict[str, list[str]] = field(default_factory=dict)


def survey(root: Path) -> Survey:
    pyproject, cmake = root / "pyproject.toml", root / "CMakeLists.txt"
    if pyproject.is_file() and re.search(r"^\[project\]", _text(pyproject), re.MULTILINE):
        project = Project.read(root)
        return Survey(
            project.name.replace("_", "-"),
            is_python=True,
            builder="cmake" if project.uses_scikit_build else "cibuildwheel",
            needs_python_headers=project.has_extensions,
            smoke=_cibuildwheel_tests(root, tomllib.loads(_text(pyproject)), project.name),
        )
    if not cmake.is_file():
        raise InputError(f"{root} has no CMakeLists.txt, and no pyproject.toml with a [project]")
    code = _CMAKE_COMMENT.sub("", _text(cmake))
    named = re.search(r'^\s*project\s*\(\s*"?([A-Za-z0-9][\w.-]*)', code, re.IGNORECASE | re.M)
    name = named[1] if named else re.sub(r"[^A-Za-z0-9]+", "-", root.name).strip("-")
    return Survey(name or "project", is_python=False, has_ctest="add_test" in code.lower())


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig", errors="replace")


def _cibuildwheel_tests(root: Path, pyproject: dict[str, Any], own: str) -> dict[str, list[str]]:
    table = pyproject.get("tool", {}).get("cibuildwheel", {})
    table = table | table.get("linux", {})
    if not (command := table.get("test-command")):
        return {}
    requires = _words(table.get("test-requires"))
    if groups := _words(table.get("test-groups")):
        requires += resolve_dependency_groups(pyproject.get("dependency-groups", {}), *groups)
    lines = [command] if isinstance(command, str) else command
    smoke = {
        "wheel": [_command(root, " && ".join(line.strip() for line in lines))],
        "requires": [text for text in requires if _is_another_package(text, own)],
        "extras": [e for word in _words(table.get("test-extras")) for e in word.split(",") if e],
        "sources": [name for name in _words(table.get("test-sources")) if (root / name).exists()],
    }
    return {key: values for key, values in smoke.items() if values}


def _command(root: Path, line: str) -> str:
    line = line.replace("{package}", "{project}")
    # An sdist often leaves some of the test folders out.
    line = _PROJECT_PATH.sub(lambda path: path[0] if (root / path[1]).exists() else "", line)
    return shlex.join(["sh", "-c", line]) if _SHELL_SYNTAX.search(line) else " ".join(line.split())


def _words(value: str | list[str] | None) -> list[str]:
    return shlex.split(value) if isinstance(value, str) else list(value or ())


def _is_another_package(text: str, own: str) -> bool:
    try:
        return canonicalize_name(Requirement(text).name) != canonicalize_name(own)
    except InvalidRequirement:
        return False  # a path or a pip option
