import threading
import time
from contextlib import ExitStack

import pytest

from crossdock.check import side_by_side
from crossdock.support import activity, jobserver
from crossdock.support.errors import ToolError


@pytest.fixture
def jobs(tmp_path, monkeypatch):
    monkeypatch.setattr(side_by_side, "_PATIENCE", 0.01)
    with jobserver.serving(tmp_path / "jobs") as server:
        yield server


def test_long_trials_run_at_once_in_their_own_places_and_their_logs_stay_apart(jobs, tmp_path):
    both = threading.Barrier(2, timeout=60)

    def work(name, place):
        for word in ("begins", "ends"):
            activity.current().log(f"{name} {word}\n")
            both.wait()
        return name, place

    with activity.reporting(print, log := tmp_path / "logs/row@3.13.log"):
        done = side_by_side.each(["old", "new"], work, "first", lambda _: "other", jobs)
    assert done == [("old", "first"), ("new", "other")]
    assert log.read_text() == "old begins\nold ends\nnew begins\nnew ends\n"
    assert list(log.parent.iterdir()) == [log]


def test_with_no_token_to_spare_one_place_serves_all(jobs):
    def work(name, place):
        time.sleep(0.05)
        return place

    with ExitStack() as held:
        for _ in range(jobserver.size() - 1):
            held.enter_context(jobs.token())
        assert side_by_side.each("abc", work, "first", lambda _: "other", jobs) == ["first"] * 3


def test_a_place_that_cannot_be_made_fails_the_check(jobs):
    tried = threading.Event()

    def another(_):
        tried.set()
        raise ToolError("no room")

    with pytest.raises(ToolError, match="no room"):
        side_by_side.each("ab", lambda *_: tried.wait(60), "first", another, jobs)


def test_progress_shows_a_plain_line_now_and_then(tmp_path, monkeypatch):
    now, shown = [0], []
    monkeypatch.setattr(activity.time, "monotonic", lambda: now[0])
    with activity.reporting(shown.append, tmp_path / "log"):
        heard = activity.progress("rv64gc")
    for now[0], line in ((1, "early"), (30, "\n"), (31, "a.py ..\a    [ 45%]\n"), (32, "next")):
        heard(line)
    assert shown == ["rv64gc: a.py .. [ 45%]"]
