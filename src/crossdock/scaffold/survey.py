"""What a first matrix can take from the project."""

import re
import shlex
import tomllib
from collections.abc import Iterator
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
_CMAKE_COMMENT = re.compile(r"#\[(=*)\[[\s\S]*?\]\1\]|#.*")
_PURE_BACKEND = re.compile(r"^\s*build-backend *= *.(poetry|flit|uv_build)", re.MULTILINE)
_REQUIREMENTS_FILE = re.compile(r"(?:-r|--requirement)[ =]*(?:\{project\}/|\{package\}/)?(.+)")


@dataclass(frozen=True)
class Survey:
    name: str
    is_python: bool
    builder: str = "cmake"
    needs_python_headers: bool = False
    has_ctest: bool = False
    smoke: dict[str, list[str]] = field(default_factory=dict)


def survey(root: Path) -> Survey:
    path, cmake = root / "pyproject.toml", root / "CMakeLists.txt"
    text = _text(path) if path.is_file() else ""
    only_scripts = cmake.is_file() and _PURE_BACKEND.search(text)
    if re.search(r"^\s*\[ *project *\]", text, re.MULTILINE) and not only_scripts:
        project = Project.read(root)
        try:
            smoke = _cibuildwheel_tests(root, tomllib.loads(text), project.name)
        except (AttributeError, LookupError, TypeError, ValueError, ExceptionGroup) as error:
            cause = error.exceptions[0] if isinstance(error, ExceptionGroup) else error
            raise InputError(f"cannot take over [tool.cibuildwheel] in {path}: {cause}") from None
        return Survey(
            project.name.replace("_", "-"),
            is_python=True,
            builder="cmake" if project.uses_scikit_build else "cibuildwheel",
            needs_python_headers=project.has_extensions,
            smoke=smoke,
        )
    if not cmake.is_file():
        raise InputError(f"{root} has no CMakeLists.txt, and no pyproject.toml with a [project]")
    code = _CMAKE_COMMENT.sub("", _text(cmake))
    named = re.search(r'^\s*project\s*\(\s*"?([A-Za-z0-9][\w.-]*)', code, re.IGNORECASE | re.M)
    name = named[1] if named else re.sub(r"[^A-Za-z0-9]+", "-", root.name).strip("-")
    return Survey(name or "project", is_python=False, has_ctest=_always_adds_a_test(code))


def _always_adds_a_test(code: str) -> bool:
    """A test behind an option may be off, and CTest with no tests fails the row."""
    depth = 0
    for command in re.findall(r"^\s*(\w+)\s*\(", code.lower(), re.MULTILINE):
        if command == "add_test" and not depth:
            return bool(re.search(r"enable_testing|include\s*\(\s*ctest", code.lower()))
        if command.removeprefix("end") in ("if", "function", "macro"):
            depth += -1 if command.startswith("end") else 1
    return False


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig", errors="replace")


def _cibuildwheel_tests(root: Path, pyproject: dict[str, Any], own: str) -> dict[str, list[str]]:
    table = pyproject.get("tool", {}).get("cibuildwheel", {})
    table = table | table.get("linux", {})
    if not (command := table.get("test-command")):
        return {}
    requires = list(_requirements(root, _words(table.get("test-requires"))))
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


def _requirements(root: Path, words: list[str]) -> Iterator[str]:
    """A requirements file gives its lines. Its own name must never be taken for a package's."""
    rest = iter(words)
    for word in rest:
        takes_a_file = word in ("-r", "--requirement", "-c", "--constraint")
        argument = f"{word} {next(rest, '')}" if takes_a_file else word
        if not (named := _REQUIREMENTS_FILE.fullmatch(argument)):
            yield argument
        elif (root / named[1]).is_file():
            lines = _text(root / named[1]).splitlines()
            yield from (re.sub(r"(^|\s)#.*|\\$", "", line).strip() for line in lines)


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
