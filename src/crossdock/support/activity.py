"""Where the running thread reports: one line of progress, and a log.

Code deep in a row, such as a download, reports here without knowing which row it serves.
"""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

LOGIN = re.compile(r"(?<=://)[^/\s]+@")


def redact(text: str) -> str:
    """Hide the user and password of every URL in `text`."""
    return LOGIN.sub("***@", text)


@dataclass(frozen=True)
class Activity:
    show: Callable[[str], None]
    log_file: TextIO | None = None

    def log(self, text: str) -> None:
        if self.log_file and not self.log_file.closed:
            self.log_file.write(redact(text))
            self.log_file.flush()


_OUTSIDE_A_ROW = Activity(show=lambda text: print(text, file=sys.stderr, flush=True))
_current = ContextVar("activity", default=_OUTSIDE_A_ROW)


def current() -> Activity:
    return _current.get()


def step(text: str) -> None:
    """Say what is happening now."""
    current().show(redact(text))
    current().log(f"== {text}\n")


@contextmanager
def reporting(show: Callable[[str], None], log_path: Path) -> Iterator[None]:
    log_path.parent.mkdir(parents=True, exist_ok=True)
    with log_path.open("w", encoding="utf-8") as log_file, reporting_to(Activity(show, log_file)):
        yield


@contextmanager
def reporting_to(activity: Activity) -> Iterator[None]:
    with _current.set(activity):
        yield
