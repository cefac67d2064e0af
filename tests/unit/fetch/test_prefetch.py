"""Fetching tools ahead of the work that needs them."""

from functools import partial
from threading import Barrier, Event

import pytest

from crossdock.fetch.prefetch import prefetching
from crossdock.support.cache import store
from crossdock.support.errors import ToolError

PATIENCE = 60


@pytest.fixture(autouse=True)
def _empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("CROSSDOCK_CACHE", str(tmp_path))


def tool(name, fill=lambda: None):
    return store.provide(name, name, lambda _: fill())


def test_tools_are_fetched_side_by_side_and_once():
    together, filled = Barrier(3, timeout=PATIENCE), []

    def fetch(name):
        tool(name, lambda: filled.append((name, together.wait())))

    with prefetching(lambda: [partial(fetch, "second"), partial(fetch, "third")]):
        for name in ("first", "second", "third"):
            fetch(name)
    assert sorted(name for name, _ in filled) == ["first", "second", "third"]


def test_nothing_starts_while_the_cache_has_every_tool():
    tool("first")
    with prefetching(lambda: pytest.fail("it asked what to fetch")):
        assert tool("first").is_dir()


def test_a_failure_is_reported_only_by_what_needs_the_tool():
    tried = Event()

    def fail():
        tried.set()
        raise ToolError("no mirror")

    with prefetching(lambda: [partial(tool, "second", fail)]):
        tool("first")
        assert tried.wait(PATIENCE)
    with pytest.raises(ToolError, match="no mirror"):
        tool("second", fail)
