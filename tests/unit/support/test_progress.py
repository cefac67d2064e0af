import re

import pytest
from rich.console import Console

from crossdock.support.console import progress
from crossdock.support.console.progress import Layout, progress_display

PYTHONS = ["3.11", "3.12", "3.13", "3.14", "3.15", "3.14t", "3.15t"]
ROWS = {f"linux-{n}": {python: f"linux-{n}@{python}" for python in PYTHONS} for n in range(30)}
BUILDS = [build for cells in ROWS.values() for build in cells.values()]


def test_a_log_gets_each_step_once_and_a_line_for_each_row(capsys):
    with progress_display(BUILDS, Layout(PYTHONS, ROWS)) as display:
        for build in BUILDS:
            display.step(build, "compiling")
            display.finish(build, passed=build != "linux-1@3.12")
    lines = [line[8:] for line in capsys.readouterr().err.splitlines()]
    assert lines[:4] == [
        "linux-0@3.11: compiling",
        "linux-0: done    3.11 3.12 3.13 3.14 3.15 3.14t 3.15t",
        "linux-1@3.12: FAILED",
        "linux-1: FAILED  3.11 FAIL 3.13 3.14 3.15 3.14t 3.15t",
    ]
    assert len(lines) == 32


@pytest.mark.parametrize("height", [24, 50])
def test_a_terminal_shows_the_grid_and_keeps_the_busy_rows_in_view(monkeypatch, height):
    console = Console(width=80, height=height, force_terminal=True, color_system=None)
    monkeypatch.setattr(progress, "terminal", lambda stderr: console)
    monkeypatch.setattr(progress, "is_live", lambda console: True)
    with progress_display(BUILDS, Layout(PYTHONS, ROWS)) as display:
        for build in BUILDS[:-2]:
            display.finish(build, passed=build != "linux-27@3.12")
        display.step("linux-29@3.14t", "running [bold]" + " a long command" * 20)
        lines = ["".join(part.text for part in line) for line in console.render_lines(display)]
    screen = "\n".join(lines)
    assert len(lines) == min(height - 1, 33)
    assert re.search(r"linux-27 +ok +FAIL +ok", screen)
    assert re.search(r"linux-29( +ok){5} +>> +\. ", screen)
    assert "208 of 210 builds finished, 1 FAILED" in screen
    assert "linux-29@3.14t: running [bold] a long" in screen
