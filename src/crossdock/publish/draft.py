"""Which parts of a GitHub draft are crossdock's, and so may be replaced.

The author says nothing, since a maintainer may publish with their own token. So a draft's text
ends in a hidden comment, with a short hash of the notes and of each file that crossdock sends.
"""

import hashlib
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Self

from crossdock.render.notes import LONGEST_NOTES

_RECORD = re.compile(r"\r?\n?<!-- crossdock draft:((?: [0-9a-f]{12})+) -->")


@dataclass(frozen=True)
class Draft:
    text: str  # without the comment
    marks: frozenset[str]

    @classmethod
    def read(cls, body: str | None) -> Self:
        marks = " ".join(_RECORD.findall(body or "")).split()
        return cls(_RECORD.sub("", body or ""), frozenset(marks))

    def has_a_persons_text(self, notes: str) -> bool:
        return _mark(self.text) not in {*self.marks, _mark(notes), _mark("")}

    def sent(self, name: str, sha256: str) -> bool:
        return _mark(f"{name} {sha256}") in self.marks


def body(notes: str, hashes: Mapping[str, str], earlier: Iterable[str] = ()) -> str:
    """A draft's text. Notes that leave no room for the comment wait until it is published."""
    marks = {*earlier, _mark(notes), *(_mark(f"{name} {hashes[name]}") for name in hashes)}
    record = f"\n<!-- crossdock draft: {' '.join(sorted(marks))} -->"
    return notes + record if len(notes + record) <= LONGEST_NOTES else record


def _mark(text: str) -> str:
    # Saving a draft in the browser changes its line ends.
    return hashlib.sha256(" ".join(text.split()).encode(errors="replace")).hexdigest()[:12]
