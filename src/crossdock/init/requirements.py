"""The requirements behind pip's arguments, a project's extras and its dependency groups."""

import email
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from packaging.dependency_groups import resolve_dependency_groups
from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from crossdock.init.tree import Tree

_FILE = re.compile(r"(?:-r|--requirement)[ =]*(?:\{project\}/|\{package\}/)?(.+)")
_GROUP = re.compile(r"--group[ =](?:.*:)?(.+)")
_TAKES_A_VALUE = re.compile(
    r"-[rcefi]|--(requirement|constraint|group|find-links|\w+-binary|\S*-url)"
)
_ELSEWHERE = re.compile(r"-[fi]\b|--(find-links|\S*-url)|[^-].*://")
_OWN_EXTRAS = re.compile(r"(?:-e )?(?:\.|\{project\}|\{package\}|\{wheel\})/?\[([\w, .-]+)\]")


@dataclass
class Requirements:
    tree: Tree
    own: str  # the project's name
    named: dict[str, Requirement] = field(default_factory=dict)  # by their text
    extras: dict[str, None] = field(default_factory=dict)  # the project's own
    absent: list[str] = field(default_factory=list)  # requirements files
    from_elsewhere: list[str] = field(default_factory=list)  # addresses, and other indexes
    _seen: set[Path] = field(default_factory=set)

    def add(self, arguments: Iterable[str], folder: Path = Path()) -> None:
        """A file gives its lines. Its own name must never be taken for a package's."""
        rest = iter(arguments)
        for word in rest:
            argument = f"{word} {next(rest, '')}" if _TAKES_A_VALUE.fullmatch(word) else word
            if file := _FILE.fullmatch(argument):
                self._add_file(folder / file[1])
            elif group := _GROUP.fullmatch(argument):
                self.add_groups([group[1]])
            elif extras := _OWN_EXTRAS.match(argument):
                self.add_extras(extras[1])
            elif _ELSEWHERE.match(argument):
                self.from_elsewhere.append(argument)
            else:
                self._add_one(argument)

    def add_groups(self, names: Iterable[str]) -> None:
        self.add(resolve_dependency_groups(self.tree.table("dependency-groups"), *names))

    def add_extras(self, names: str) -> None:
        self.extras |= dict.fromkeys(re.findall(r"[\w.-]+", names))

    def open_extras(self) -> None:
        """Replace each extra by its requirements, where those are written down."""
        known, opened = extras_of(self.tree), set[str]()
        while name := next((n for n in self.extras if n in known and n not in opened), None):
            opened.add(name)
            self.add(known[name])
        self.extras = {name: None for name in self.extras if name not in opened}

    def _add_file(self, path: Path) -> None:
        if not self.tree.has(path):
            self.absent.append(str(path))
        elif (resolved := (self.tree.root / path).resolve()) not in self._seen:
            self._seen.add(resolved)
            lines = self.tree.text(path).splitlines()
            self.add(
                (re.sub(r"(^|\s)#.*|\\$| --hash.*", "", s).strip() for s in lines), path.parent
            )

    def _add_one(self, text: str) -> None:
        try:
            requirement = Requirement(text)
        except InvalidRequirement:
            return  # a path or an option
        if canonicalize_name(requirement.name) == canonicalize_name(self.own):
            self.add_extras(" ".join(sorted(requirement.extras)))
        elif not (requirement.url or text.endswith((".whl", ".tar.gz"))):
            self.named[str(requirement)] = requirement


def extras_of(tree: Tree) -> dict[str, list[str]]:
    """The one named "" has what every user gets."""
    extras = {"": list(tree.table("project").get("dependencies", ()))}
    for name, text in _in_pkg_info(tree):
        extras.setdefault(name, []).append(text)
    return extras | tree.table("project", "optional-dependencies")


def _in_pkg_info(tree: Tree) -> Iterator[tuple[str, str]]:
    for line in email.message_from_string(tree.text("PKG-INFO")).get_all("Requires-Dist", ()):
        found = re.fullmatch(r"""(.*?)(?:; *| and )extra *== *["']([\w.-]+)["']""", line)
        yield (found[2], found[1]) if found else ("", line)
