"""Which packages apt would install for some names, on an empty system and without Recommends."""

import operator
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

from debian.deb822 import Deb822, PkgRelation
from debian.debian_support import version_compare

from crossdock.fetch.debian.index import Index
from crossdock.fetch.debian.mirrors import File
from crossdock.support.errors import ToolError, UnknownPackageError

_OPERATORS = frozendict(
    {"<<": operator.lt, "<=": operator.le, "=": operator.eq, ">=": operator.ge, ">>": operator.gt}
)
_PRIORITIES = ("extra", "optional", "standard", "important", "required")


@dataclass(frozen=True)
class Relation:
    name: str
    bound: tuple[str, str] | None = None  # such as (">=", "2.36")

    def __str__(self) -> str:
        return f"{self.name} ({' '.join(self.bound)})" if self.bound else self.name

    def admits(self, version: str | None) -> bool:
        if not self.bound or not version:
            return not self.bound
        return bool(_OPERATORS[self.bound[0]](version_compare(version, self.bound[1]), 0))


@dataclass(frozen=True)
class Package:
    name: str
    version: str
    stanza: Deb822 = field(compare=False)
    addresses: tuple[str, ...] = field(compare=False)

    @property
    def file(self) -> File:
        return File(self.stanza["Filename"], int(self.stanza["Size"]), self.stanza["SHA256"])

    def relations(self, *fields: str) -> Iterator[list[Relation]]:
        """Each is a list of alternatives."""
        for text in filter(None, map(self.stanza.get, fields)):
            for group in PkgRelation.parse_relations(" ".join(text.split())):
                # One with a qualifier such as :i386 is about another architecture's package.
                own = (None, "any", "native", self.stanza["Architecture"])
                yield [
                    Relation(each["name"], each["version"])
                    if each["archqual"] in own
                    else Relation(f"{each['name']}:{each['archqual']}")
                    for each in group
                ]

    @cached_property
    def needs(self) -> list[list[Relation]]:
        return list(self.relations("Pre-Depends", "Depends"))

    @cached_property
    def _offers(self) -> list[tuple[str, str | None]]:
        provided = (relation for group in self.relations("Provides") for relation in group)
        return [(self.name, self.version), *((r.name, r.bound and r.bound[1]) for r in provided)]

    @cached_property
    def _excludes(self) -> list[Relation]:
        return [relation for group in self.relations("Conflicts", "Breaks") for relation in group]

    def satisfies(self, relations: Sequence[Relation]) -> bool:
        offers = self._offers
        return any(r.name == name and r.admits(v) for r in relations for name, v in offers)

    def clashes_with(self, other: Self) -> bool:
        is_excluded = self.satisfies(other._excludes) or other.satisfies(self._excludes)
        return self.name == other.name or is_excluded

    def __lt__(self, other: Self) -> bool:
        """Is less wanted than `other`, as apt ranks those that provide one name."""
        if self.name == other.name:
            return version_compare(self.version, other.version) < 0
        return (self._rank, other.name) < (other._rank, self.name)

    @property
    def _rank(self) -> tuple[bool, int]:
        priority = self.stanza.get("Priority")
        level = _PRIORITIES.index(priority) if priority in _PRIORITIES else 0
        return self.stanza.get("Essential") == "yes", level


type _Choices = list[list[Relation]]


class Resolver:
    def __init__(self, indexes: Sequence[Index], where: str) -> None:
        self._indexes, self._where = indexes, where
        self._known: dict[str, list[Package]] = {}

    def named(self, name: str) -> Package:
        """A virtual package will do if only one provides it."""
        if not (found := self._candidates([Relation(name)])):
            raise UnknownPackageError(f"Unable to locate package {name} in {self._where}")
        providers = sorted({package.name for package in found})
        if name not in providers and len(providers) > 1:
            raise ToolError(f"{name} is a virtual package; name one of {', '.join(providers)}")
        return found[0]

    def with_dependencies(self, names: Iterable[str]) -> list[Package]:
        """In the order of installation: each after those that it depends on."""
        chosen, choices = self._add([], list(dict.fromkeys(map(self.named, names))))
        # Choices come last, so that none stands in the way of a package that has to be there.
        while choices:
            relations = choices.pop(0)
            if any(package.satisfies(relations) for package in chosen):
                continue
            failures = []
            for candidate in self._candidates(relations):
                try:
                    chosen, more = self._add(chosen, [candidate])
                except ToolError as error:
                    failures.append(error)
                else:
                    choices = more + choices
                    break
            else:
                raise failures[0]
        return list(self._in_order(chosen, set(chosen)))

    def _in_order(self, packages: Iterable[Package], left: set[Package]) -> Iterator[Package]:
        for package in packages:
            if package in left:
                left.remove(package)
                for relations in package.needs:
                    yield from self._in_order(self._candidates(relations), left)
                yield package

    def _add(self, chosen: list[Package], new: list[Package]) -> tuple[list[Package], _Choices]:
        """With what `new` cannot do without. Also gives the needs that leave a choice."""
        chosen, queue, choices = chosen.copy(), new.copy(), []
        for package in queue:
            if package in chosen:
                continue
            if other := next(filter(package.clashes_with, chosen), None):
                pair = f"{package.name} {package.version} and {other.name} {other.version}"
                raise ToolError(f"{pair} conflict in {self._where}")
            chosen.append(package)
            for relations in package.needs:
                if not (candidates := self._candidates(relations)):
                    wanted = " | ".join(map(str, relations))
                    raise ToolError(f"{package.name} needs {wanted}, which {self._where} lacks")
                if len(candidates) == 1:
                    queue += candidates
                else:
                    choices.append(relations)
        return chosen, choices

    def _candidates(self, relations: Sequence[Relation]) -> list[Package]:
        """The best first."""
        found = (p for r in relations for p in self._offering(r.name) if p.satisfies([r]))
        return list(dict.fromkeys(found))

    def _offering(self, name: str) -> list[Package]:
        if name not in self._known:
            found = [
                Package(stanza["Package"], stanza["Version"], stanza, index.release.addresses)
                for index in self._indexes
                for stanza in index.stanzas(name)
            ]
            found.sort(reverse=True)
            self._known[name] = sorted(found, key=lambda package: package.name != name)
        return self._known[name]
