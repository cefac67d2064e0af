"""What `init` carried over, what it chose by itself, and what it left behind."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field

_CREDENTIALS = re.compile(
    r"(?<=://)[^/\s]*(?=@)|(?<=\?)[^\s'\"]*=[^\s'\"]*|(?<=Bearer )\S+|(?<= -u )\S+:\S+"
    r"|(?:(?<=TOKEN=)|(?<=PASSWORD=)|(?<=SECRET=)|(?<=KEY=))\S+",
    re.IGNORECASE,
)
_LONGEST_ITEM = 70


@dataclass
class Report:
    """Many rows meet the same setting, and each is told once."""

    carried: dict[str, None] = field(default_factory=dict)
    choices: dict[str, None] = field(default_factory=dict)
    left: dict[tuple[str, str], dict[str, None]] = field(default_factory=dict)

    def carry(self, setting: str) -> None:
        self.carried[setting] = None

    def choose(self, sentence: str) -> None:
        self.choices[sentence] = None

    def leave(self, setting: str, item: str, reason: str) -> None:
        """`item` is the part of the setting that is meant, if not all. `reason` says what to do."""
        item = " ".join(_CREDENTIALS.sub("***", item).split())
        item = item if len(item) <= _LONGEST_ITEM else f"{item[: _LONGEST_ITEM - 3]}..."
        self.left.setdefault((setting, reason), {})[item] = None

    def lines(self) -> Iterator[str]:
        yield from _section("Carried over:", [", ".join(self.carried)] * bool(self.carried))
        yield from _section("Chosen for you:", list(self.choices))
        yield from self.not_carried()

    def not_carried(self) -> Iterator[str]:
        entries = [
            f"{setting}{f' ({named})' if (named := ', '.join(filter(None, items))) else ''}: {why}"
            for (setting, why), items in self.left.items()
        ]
        return _section("Not carried over:", entries)


def _section(heading: str, entries: list[str]) -> Iterator[str]:
    if entries:
        yield heading
    for entry in entries:
        printable = "".join(c if c.isprintable() else " " for c in entry)
        yield from textwrap.wrap(
            printable, 98, initial_indent="  - ", subsequent_indent="    ", break_on_hyphens=False
        )
