"""What a piece of work used besides its stated inputs, gathered while it runs."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

from crossdock.support.cache.keys import short_digest


@dataclass
class Inputs:
    tools: dict[str, str] = field(default_factory=dict)  # each with its stamp
    paths: dict[str, str] = field(default_factory=dict)  # each with its mark
    is_complete: bool = True  # False once it has used something that no mark can cover


_current: ContextVar[Inputs | None] = ContextVar("inputs", default=None)


def current() -> Inputs:
    return _current.get() or Inputs()


@contextmanager
def recording() -> Iterator[Inputs]:
    with _current.set(inputs := Inputs()):
        yield inputs


def mark(path: str) -> str:
    """Changes when the file does. A path that ends in a slash stands for a folder's listing."""
    try:
        if path.endswith("/"):
            return short_digest(sorted(set(os.listdir(path)) - {"__pycache__"}))  # noqa: PTH208
        status = os.stat(path)  # noqa: PTH116
    except OSError:
        return "absent"
    is_file = stat.S_ISREG(status.st_mode)
    return f"{status.st_size} {status.st_ctime_ns}" if is_file else "present"
