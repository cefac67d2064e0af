"""The preamble of a source file: its first #include lines, and the macros defined among them."""

import hashlib
import re
from pathlib import Path
from typing import NamedTuple

_HEAD = 16 << 10
_SKIPPED = r"(?:\s|//[^\n\\]*\n|/\*(?:[^*]|\*(?![/\\]))*+\*/)*+"
# A backslash or a block comment could carry a directive on to the next line.
_LINE_END = r"(?:[^\n\\/]|/(?!\*))*+\n"
# assert.h is meant to act again each time that it is included.
_HEADER = r'(?!.(?:cassert|assert\.h)\b)("[^"\n\\]+"|<[^>\n\\]+>)'
_DIRECTIVE = re.compile(rf"{_SKIPPED}# *(?:include *{_HEADER}|define +(\w+)){_LINE_END}", re.ASCII)


class Preamble(NamedTuple):
    headers: tuple[str, ...]  # each with its quotes or brackets
    macros: tuple[str, ...]

    @property
    def file_name(self) -> str:
        return f"{short_hash(self.headers)}.h"


def preambles(source: Path) -> list[Preamble]:
    """The preamble up to each of its headers, the longest first."""
    with source.open(encoding="utf-8-sig", errors="surrogateescape") as stream:
        text = stream.read(_HEAD)
    macros: list[str] = []
    found, headers, position = [], [], 0
    while directive := _DIRECTIVE.match(text, position):
        position = directive.end()
        if directive[1]:
            headers.append(directive[1])
            found.append(Preamble(tuple(headers), tuple(macros)))
        else:
            macros.append(directive[2])
    return found[::-1]


def short_hash(value: object) -> str:
    # Not cache.keys, whose imports would be paid for in every compile.
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:16]
