"""Where the running thread reports: one line of progress, and a log.

Code deep in a row, such as a download, reports here without knowing which row it serves.
"""

import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import TextIO

# A password may hold a slash. What follows a colon is a port only if it is a number.
LOGIN = re.compile(r"(?<=://)(?:[^/\s]+|[^/\s:@]+:(?!\d+/)\S+)@")
_PROGRESS_INTERVAL, _PROGRESS_WIDTH = 20, 60  # seconds, and characters


def redact(text: str) -> str:
    """Hide the user and password of every URL in `text`."""
    return LOGIN.sub("***@", text)


@dataclass(frozen=True)
class Activity:
    show: Callable[[str], None]
    log_file: TextIO | None = None
    later: list[str] = field(default_factory=list)  # for the end of the log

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
    with log_path.open("w", encoding="utf-8") as log, _current.set(own := Activity(show, log)):
        try:
            yield
        finally:
            log.writelines(own.later)


@contextmanager
def reporting_to(activity: Activity) -> Iterator[None]:
    with _current.set(activity):
        yield


@contextmanager
def aside(name: str) -> Iterator[None]:
    """For a second thread of one build. Its log lies next to the build's, and then joins it."""
    main = current()
    if not main.log_file:
        yield
        return
    path = Path(main.log_file.name).with_suffix(f".{name}.log")
    try:
        with reporting(main.show, path):
            yield
    finally:
        main.later.append(path.read_text(encoding="utf-8"))
        path.unlink()


def progress(label: str) -> Callable[[str], None]:
    """Shows one line of a long command's output now and then."""
    show, due = current().show, time.monotonic() + _PROGRESS_INTERVAL

    def heard(line: str) -> None:
        nonlocal due
        if time.monotonic() <= due:
            return
        if text := "".join(filter(str.isprintable, " ".join(redact(line).split()))):
            due = time.monotonic() + _PROGRESS_INTERVAL
            show(f"{label}: {text[-_PROGRESS_WIDTH:]}")

    return heard
