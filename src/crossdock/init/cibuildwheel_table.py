"""What `[tool.cibuildwheel]` says of a project's Linux wheels: how to build and to test them."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from packaging.dependency_groups import resolve_dependency_groups
from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from crossdock.support import files

_SHELL_SYNTAX = re.compile(r"[|&;<>$*?\n`]|^\w+=|^cd ")
# After an option, a path may be its value, and need not exist.
_PROJECT_PATH = re.compile(r"(\s--[\w-]+\s+|\s[<>]+\s*)?(?<=\s)\{project\}/([\w./-]+)(?=\s|$)")
_REQUIREMENTS_FILE = re.compile(r"(?:-r|--requirement)[ =]*(?:\{project\}/|\{package\}/)?(.+)")
_TAKES_A_VALUE = re.compile(
    r"-[rcefi]|--(requirement|constraint|group|find-links|\w+-binary|\S*-url)"
)
_PIP_INSTALL = re.compile(r"\bpip3? install ([^&;|\n]+)")
_SYSTEM_INSTALL = re.compile(r"\b(yum|dnf|apt|apt-get|apk)\b")
_OWN_EXTRAS = re.compile(r"(?:-e )?(?:\.|\{project\}|\{package\})/?\[([\w, .-]+)\]")
_DEFINE = re.compile(r"(?:-D)?([A-Za-z_]\w*)(?::\w+)?=(.*)", re.DOTALL)
_OF_THE_CONTAINER = re.compile(r"[/$`{]")
# The smoke tests do the testing.
_UNWANTED = re.compile(r"(^|_)(TESTS?|TESTING)(_|$)")


@dataclass(frozen=True)
class Tests:
    smoke: dict[str, list[str]]
    obstacle: str | None = None  # why they cannot run as they are


class Table:
    def __init__(self, root: Path, pyproject: dict[str, Any]) -> None:
        self.root, self.pyproject = root, pyproject
        table = pyproject.get("tool", {}).get("cibuildwheel", {})
        self.settings: dict[str, Any] = table | table.get("linux", {})

    def defines(self) -> dict[str, str]:
        environment = self._pairs("environment")
        words = shlex.split(environment.get("CMAKE_ARGS", ""))
        for name in ("SKBUILD_CMAKE_ARGS", "SKBUILD_CMAKE_DEFINE"):
            words += environment.get(name, "").split(";")
        for key, value in self._pairs("config-settings").items():
            if key.startswith("cmake.define."):
                words.append(f"{key.rpartition('.')[2]}={value}")
            elif key == "cmake.args":
                words += value.split(";")
        return {found[1]: found[2] for word in words if (found := _DEFINE.fullmatch(word.strip()))}

    def tests(self, own: str) -> Tests | None:
        """`own` is the project's name."""
        if not (steps := self._steps("test-command")):
            return None
        before = " && ".join(self._steps("before-test"))
        words = self._words("test-requires") + shlex.split(" ".join(_PIP_INSTALL.findall(before)))
        requires = list(self._requirements(words, self.root, set()))
        groups = self.pyproject.get("dependency-groups", {})
        requires += resolve_dependency_groups(groups, *self._words("test-groups"))
        if any(re.search(r"(^|-m )pip ", step) for step in steps):
            requires.append("pip")
        extras = self._words("test-extras") + [m[1] for m in map(_OWN_EXTRAS.match, requires) if m]
        smoke = {
            "wheel": [self._command(steps)],
            "requires": [text for text in dict.fromkeys(requires) if _is_another(text, own)],
            "extras": re.findall(r"[\w.-]+", " ".join(extras)),
            "sources": [name for name in self._words("test-sources") if self._has(name)],
        }
        return Tests({k: values for k, values in smoke.items() if values}, self._obstacle(steps))

    def _obstacle(self, steps: list[str]) -> str | None:
        for step in steps:
            if paths := self._all_missing(step):
                return f"{paths[0]} is not in this folder"
        if any(map(_SYSTEM_INSTALL.search, self._steps("before-test"))):
            return "its before-test installs system packages; name Debian's under smoke.packages"
        return None

    def _all_missing(self, step: str) -> list[str]:
        paths = [path for option, path in _PROJECT_PATH.findall(step) if not option]
        return [] if any(map(self._has, paths)) else paths

    def _command(self, steps: list[str]) -> str:
        # An sdist often leaves some of the test folders out.
        steps = [
            step
            if self._all_missing(step)
            else _PROJECT_PATH.sub(lambda m: m[0] if m[1] or self._has(m[2]) else "", step)
            for step in steps
        ]
        variables = self._pairs("test-environment").items()
        line = " && ".join(
            [*(f'export {name}="{_escaped(value)}"' for name, value in variables), *steps]
        )
        is_script = _SHELL_SYNTAX.search(line)
        return shlex.join(["sh", "-c", line]) if is_script else " ".join(line.split())

    def _requirements(self, words: list[str], folder: Path, seen: set[Path]) -> Iterator[str]:
        """A requirements file gives its lines. Its own name must never be taken for a package's."""
        rest = iter(words)
        for word in rest:
            takes_a_value = _TAKES_A_VALUE.fullmatch(word)
            argument = f"{word} {next(rest, '')}" if takes_a_value else word
            if not (named := _REQUIREMENTS_FILE.fullmatch(argument)):
                yield argument
            elif (path := (folder / named[1]).resolve()).is_file() and path not in seen:
                seen.add(path)
                lines = files.lenient_text(path).splitlines()
                lines = [re.sub(r"(^|\s)#.*|\\$", "", line).strip() for line in lines]
                yield from self._requirements(lines, path.parent, seen)

    def _has(self, name: str) -> bool:
        return (self.root / name).exists()

    def _steps(self, key: str) -> list[str]:
        value = self.settings.get(key) or []
        lines = value.split(" && ") if isinstance(value, str) else value
        return [line.strip().replace("{package}", "{project}") for line in lines]

    def _words(self, key: str) -> list[str]:
        value = self.settings.get(key)
        return shlex.split(value) if isinstance(value, str) else list(value or ())

    def _pairs(self, key: str) -> dict[str, str]:
        """A table, or its other spelling as `NAME=VALUE` words."""
        value = self.settings.get(key) or {}
        if isinstance(value, str):
            return {name: text for name, _, text in (w.partition("=") for w in shlex.split(value))}
        return {name: ";".join(v) if isinstance(v, list) else str(v) for name, v in value.items()}


def suits_a_row(name: str, value: str) -> bool:
    """Whether a define of the table is as right outside its container."""
    turns_on = value.upper() in ("ON", "TRUE", "YES", "1") and not re.search(
        "SKIP|DISABLE|NO_", name
    )
    return not (_OF_THE_CONTAINER.search(value) or (turns_on and _UNWANTED.search(name)))


def _escaped(value: str) -> str:
    """For double quotes, in which a $VARIABLE still works as it does for cibuildwheel."""
    return re.sub(r'["\\`]', r"\\\g<0>", value)


def _is_another(requirement: str, own: str) -> bool:
    try:
        return canonicalize_name(Requirement(requirement).name) != canonicalize_name(own)
    except InvalidRequirement:
        return False  # a path or a pip option
