"""Other people's text, made inert in GitHub's Markdown."""

import re
from urllib.parse import quote

# Control characters, marks that reverse the text's direction, and bytes that were not UTF-8.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_SPECIAL = re.compile(
    r"""
      (?P<code>(?<!`)(?P<ticks>`{1,8}+)(?!`).+?(?<!`)(?P=ticks)(?!`))
    | (?P<spaces>[ ]{2,})
    | [<>&@\\`*\[\]~|$]
    | (?<![^\W_])_ | _(?![^\W_])             # inside a word, an underscore is only a letter
    | :(?=//) | (?<=[wW]{3})\.               # would make a bare address a link
    | ^[-+=\#:]
    """,
    re.VERBOSE,
)
_LIST_NUMBER = re.compile(r"^(\d+)(?=[.)](\s|$))")
# GitHub finds mentions after it has rendered the text, so only an invisible space stops them.
_ENTITIES = {"<": "&lt;", ">": "&gt;", "&": "&amp;", "@": "@&#8203;"}


def line(text: str) -> str:
    """One line that shows `text` as it is. In a `code span` nothing is markup, so it stays."""
    flat = _UNPRINTABLE.sub("\ufffd", re.sub(r"\s", " ", text.strip()))
    return _LIST_NUMBER.sub(r"\1\\", _SPECIAL.sub(_escaped, flat))


def lines(text: str) -> str:
    return "\n".join(map(line, text.splitlines())).strip()


def cell(escaped: str) -> str:
    """The result of `line`, for a table, where a bar would end the cell even in a code span."""
    return escaped.replace("|", "\\|")


def link(escaped: str, url: str) -> str:
    # At the start of a line, "[`]:" would begin the definition of a reference.
    return f"{'&#8203;' * (']:' in escaped)}[{escaped}]({address(url)})"


def address(url: str) -> str:
    """A link's destination that cannot end the link early."""
    return quote(url, safe="%/:?#=&+,;@!~")


def _escaped(match: re.Match[str]) -> str:
    if match["spaces"]:
        return " "
    return match["code"] or _ENTITIES.get(match[0]) or f"\\{match[0]}"
