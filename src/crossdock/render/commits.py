"""The commit text of the notes, cut to the room there is. It is ready for Markdown."""

import re
from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass
from itertools import accumulate

from crossdock.render import markdown
from crossdock.render.downloads import Link
from crossdock.source.history import Change, History
from crossdock.source.hosting import Hosting

_PREFIX = re.compile(
    r"(?P<prefix>\w[\w./+-]{0,39}(, ?[\w./+-]{1,40})*(\([^()`]{1,40}\))?)"
    r"(?P<breaking>!)? ?: +(?=\S)"
)
_LONGEST_SUBJECT = 300
_OTHER = "Other"


@dataclass(frozen=True)
class CommitText:
    message: str
    changes: dict[str, list[str]]  # by subject prefix
    omitted: int
    count: int  # of all changes, shown or not


class Commits:
    def __init__(self, history: History, hosting: Hosting | None, most: int) -> None:
        self._message = history.message[: most + 1]
        self._count = len(history.changes)
        # Even the shortest bullet takes four characters.
        self._bullets = [_bullet(change, hosting) for change in history.changes[: most // 4]]
        self._ends = list(accumulate(len(text) + 3 for _, text in self._bullets))

    def within(self, room: int) -> CommitText:
        """About `room` characters of the message, and as many of the newest changes."""
        shown = self._bullets[: bisect_right(self._ends, room)]
        by_prefix = defaultdict(list)
        for prefix, text in shown:
            by_prefix[prefix].append(text)
        order = sorted(by_prefix, key=lambda prefix: (prefix == _OTHER, prefix))
        return CommitText(
            message=markdown.lines(_cut(self._message, room)),
            changes={prefix: by_prefix[prefix] for prefix in order},
            omitted=self._count - len(shown),
            count=self._count,
        )


def _bullet(change: Change, hosting: Hosting | None) -> tuple[str, str]:
    prefix, subject = _OTHER, _cut(change.subject, _LONGEST_SUBJECT)
    if match := _PREFIX.match(subject):
        prefix = markdown.line(match["prefix"].lower())
        subject = subject[match.end() :] + (" (breaking)" if match["breaking"] else "")
    text = markdown.line(subject) or "(no subject)"
    if number := change.pull_request:
        text += f" ({Link(f'#{number}', f'{hosting.url}/pull/{number}' if hosting else None)})"
    return prefix, text


def _cut(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[:length]}…"
