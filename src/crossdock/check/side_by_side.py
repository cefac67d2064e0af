"""Long trials of one file on several CPU models at once, each in a place of its own."""

import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import copy_context
from pathlib import Path

from crossdock.python import bytecode
from crossdock.support import activity
from crossdock.support.jobserver import JobServer, size

# Most trials are over sooner than another place could be made.
_PATIENCE = 3  # seconds


def each[Place, Result](
    names: Sequence[str],
    work: Callable[[str, Place], Result],
    first: Place,
    another: Callable[[Path], Place],
    jobs: JobServer,
) -> list[Result]:
    """This thread works through `names` in `first`. Others join in as tokens come free."""
    waiting, results, all_taken = deque(names), dict[str, Result](), threading.Event()

    def taken() -> Iterator[str]:
        with suppress(IndexError):
            while True:
                yield waiting.popleft()

    def join_in() -> None:
        while not all_taken.wait(_PATIENCE) and waiting:
            with jobs.spare_token() as is_free:
                if is_free:
                    work_in_another_place()

    def work_in_another_place() -> None:
        place = None
        with bytecode.scratch_folder() as scratch:
            for name in taken():
                with activity.aside(name):
                    place = place or another(scratch)
                    results[name] = work(name, place)

    with ThreadPoolExecutor(size()) as pool:
        try:
            with jobs.token():
                others = [pool.submit(copy_context().run, join_in) for _ in names[1 : size()]]
                for name in taken():
                    results[name] = work(name, first)
        finally:
            waiting.clear()
            all_taken.set()
    for other in others:
        other.result()
    return [results[name] for name in names]
