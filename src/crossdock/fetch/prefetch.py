"""Fetches tools side by side, ahead of the work that will ask for them."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache

from crossdock.support import activity
from crossdock.support.cache import store

type Fetch = Callable[[], object]

_AT_ONCE = 3


@contextmanager
def prefetching(fetches: Callable[[], Iterable[Fetch]]) -> Iterator[None]:
    """Start `fetches` in order once the body lacks a tool, so that a warm run pays nothing.

    The body still asks for each tool, and waits on its lock. If one has failed, the body tries
    again, and so the error is reported by what needed the tool.
    """
    quiet = activity.Activity(lambda _: None, activity.current().log_file)

    def attempt(fetch: Fetch) -> None:
        with activity.reporting_to(quiet):
            fetch()

    @cache
    def start() -> None:
        for fetch in fetches():
            pool.submit(attempt, fetch)

    pool = ThreadPoolExecutor(_AT_ONCE)
    try:
        with store.on_miss(start):
            yield
    finally:
        pool.shutdown(cancel_futures=True)
