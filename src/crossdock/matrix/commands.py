"""Command lines. No shell runs them, so shell syntax is either carried out here or refused."""

import re
import shlex
from typing import Any

_PIECE = re.compile(
    r"""(?P<quoted>'[^']*'|"(?:[^"\\]|\\.)*+"|\\[^\n])
      | (?P<dropped>\\\n|(?<!\S)\#[^\n]*)
      | (?P<end>\n|&&)
      | (?P<shell>[|;`]|\$\(|(?<!\S)(?:&|\d?>|<)|&(?!\S))
      | (?P<plain>[\w./=-]+|.)""",
    re.VERBOSE | re.DOTALL,
)


def split_commands(value: Any) -> Any:
    """One entry for each command: `a && b`, or two lines, are two."""
    entries = [value] * bool(value) if isinstance(value, str) else value
    if not isinstance(entries, list) or not all(isinstance(entry, str) for entry in entries):
        return entries
    return [command for entry in entries for command in _commands_in(entry) or [entry]]


def _commands_in(text: str) -> list[str]:
    commands: list[list[str]] = [[]]
    for piece in _PIECE.finditer(text):
        if piece["shell"]:
            raise ValueError(
                f"holds {piece[0]!r}, but no shell runs it; list each command by itself, "
                "or write sh -c '...'"
            )
        if piece["end"]:
            commands.append([])
        elif not piece["dropped"]:
            commands[-1].append(piece[0])
    return [line for pieces in commands if (line := "".join(pieces).strip())]


def splittable(line: str) -> str:
    try:
        first = shlex.split(line)[:1]
    except ValueError as error:
        raise ValueError(f"cannot be split into words: {error}; close the quote") from None
    if first and first[0] in ("cd", "export", "source", ".", "set", "unset"):
        raise ValueError(f"starts with '{first[0]}', but no shell runs it; write sh -c '...'")
    return line
