"""Mistakes in a matrix, gathered so that they are reported together."""

import difflib
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from crossdock.support.errors import InputError

_MOST_SHOWN = 100
_MOST_SOUGHT = 2000  # advice is slow to find


@dataclass
class Problems:
    path: Path
    found: set[tuple[int, str]] = field(default_factory=set)
    reported: int = 0  # with repeats, as each row makes of a mistake in the defaults

    def add(self, line: int, message: str) -> None:
        self.found.add((line, message))
        self.reported += 1
        if self.reported > _MOST_SOUGHT:
            raise self.error()

    def error(self) -> InputError:
        count = len(self.found)
        lines = [f"{self.path} has {count} mistake{'s' * (count > 1)}"]
        lines += [f"{self.path}:{line}: {text}" for line, text in sorted(self.found)[:_MOST_SHOWN]]
        if count > _MOST_SHOWN:
            lines.append(f"and {count - _MOST_SHOWN} more")
        return InputError("\n".join(lines))

    def fatal(self, line: int, message: str) -> InputError:
        """The error for a mistake that nothing can be read past."""
        self.add(line, message)
        return self.error()


def closest(word: str, choices: Iterable[str]) -> str | None:
    return next(iter(difflib.get_close_matches(word[:100], list(choices), n=1)), None)


def unknown(what: str, word: str, choices: Iterable[str]) -> str:
    choices = list(choices)
    match = closest(word, choices)
    advice = f"did you mean '{match}'?" if match else f"choose from {', '.join(choices)}"
    return f"unknown {what} {word[:100]!r}; {advice}"
