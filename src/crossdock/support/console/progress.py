"""How far each build is: redrawn in place on a terminal, and as plain lines in a log."""

import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Protocol

from rich.console import Console, Group
from rich.text import Text
lazy from rich.live import Live
lazy from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

from crossdock.support.console import grid, is_live, terminal

_MOST_IN_A_FULL_LOG = 16
_LONGEST_SILENCE = 30  # seconds
_WAITING, _RUNNING = Text(".", "dim"), Text(">>", "bold")
_ENDED = {True: Text("ok", "green"), False: Text("FAIL", "bold red")}


class Display(Protocol):
    def step(self, build: str, text: str) -> None: ...

    def finish(self, build: str, passed: bool) -> None: ...


@dataclass(frozen=True)
class Layout:
    headings: Sequence[str]
    rows: Mapping[str, Mapping[str, str]]  # for each row, the build under each heading


class _Lines:
    def __init__(self, console: Console) -> None:
        self.console = console
        self.started = time.monotonic()

    def step(self, build: str, text: str) -> None:
        self.console.out(f"{self.clock()}{build}: {text}")

    def finish(self, build: str, passed: bool) -> None:
        self.step(build, "done" if passed else "FAILED")

    def clock(self) -> str:
        return f"{time.monotonic() - self.started:6.1f}s "


class _GridLines(_Lines):
    """Each step once, and each row's line of the grid when it ends. A build's log has the rest."""

    def __init__(self, console: Console, layout: Layout) -> None:
        super().__init__(console)
        self.layout, self.lock = layout, threading.Lock()
        self.rows = {build: row for row, cells in layout.rows.items() for build in cells.values()}
        self.ended: dict[str, bool] = {}
        self.width = max(map(len, layout.rows)) + len(": FAILED ")
        self.seen: set[str] = set()
        self.last_shown = self.started

    def step(self, build: str, text: str) -> None:
        with self.lock:
            if text not in self.seen or time.monotonic() - self.last_shown > _LONGEST_SILENCE:
                self.seen.add(text)
                self.last_shown = time.monotonic()
                super().step(build, text)

    def finish(self, build: str, passed: bool) -> None:
        with self.lock:
            self.ended[build], row = passed, self.rows[build]
            if not passed and build != row:
                super().step(build, "FAILED")
            if all(name in self.ended for name in self.layout.rows[row].values()):
                self.console.out(self._line(row))

    def _line(self, row: str) -> str:
        """The lines come one by one, so each cell repeats its heading."""
        passed = {heading: self.ended[name] for heading, name in self.layout.rows[row].items()}
        marks = [
            {True: heading, False: "FAIL", None: ""}[passed.get(heading)].ljust(len(heading))
            for heading in self.layout.headings
            if heading in passed or len(passed) > 1
        ]
        start = f"{row}: {'done' if all(passed.values()) else 'FAILED'}"
        filled = grid.fill(self.clock() + start.ljust(self.width), marks, " ")
        return "\n".join(line.rstrip() for line in filled.splitlines() if line.strip())


class _Live:
    def __init__(self, progress: Progress, builds: Sequence[str]) -> None:
        self.progress = progress
        self.tasks = {
            name: progress.add_task(name, start=False, total=1, step="waiting") for name in builds
        }

    def step(self, build: str, text: str) -> None:
        self.progress.start_task(self.tasks[build])
        self.progress.update(self.tasks[build], step=text)

    def finish(self, build: str, passed: bool) -> None:
        self.progress.update(self.tasks[build], completed=1, step="done" if passed else "FAILED")


class _LiveGrid:
    """The grid, and under it the steps of the builds that are running."""

    def __init__(self, console: Console, layout: Layout) -> None:
        self.console, self.layout, self.lock = console, layout, threading.Lock()
        self.total = len({name for cells in layout.rows.values() for name in cells.values()})
        self.running: dict[str, tuple[float, str]] = {}
        self.ended: dict[str, bool] = {}

    def step(self, build: str, text: str) -> None:
        with self.lock:
            self.running[build] = self.running.get(build, (time.monotonic(),))[0], text

    def finish(self, build: str, passed: bool) -> None:
        with self.lock:
            self.running.pop(build, None)
            self.ended[build] = passed

    def __rich__(self) -> Group:
        with self.lock:
            running, ended = dict(self.running), dict(self.ended)
        marks = dict.fromkeys(running, _RUNNING) | {b: _ENDED[ok] for b, ok in ended.items()}
        failed = sum(not passed for passed in ended.values())
        below = [
            f"{len(ended)} of {self.total} builds finished" + f", {failed} FAILED" * bool(failed),
            *(
                f"{time.monotonic() - since:4.0f} s  {build}: {text}"
                for build, (since, text) in running.items()
            ),
        ][: max(self.console.height // 3, 1)]
        lines = [
            grid.Line(row, {heading: marks.get(name, _WAITING) for heading, name in cells.items()})
            for row, cells in self.layout.rows.items()
        ]
        texts = [*self._fitted(lines, self.console.height - len(below) - 1), *map(Text, below)]
        for text in texts:
            text.no_wrap, text.overflow = True, "ellipsis"
        return Group(*texts)

    def _fitted(self, lines: list[grid.Line], height: int) -> list[Text]:
        """A terminal cannot redraw what has scrolled off, so the dullest rows give way."""
        marks = (_RUNNING, _ENDED[False], _WAITING)
        ranked = sorted(lines, key=lambda line: [m not in line.cells.values() for m in marks])
        for count in range(min(height, len(lines)), 0, -1):
            kept = {line.label for line in ranked[:count]}
            drawn = [*grid.draw(self.layout.headings, [x for x in lines if x.label in kept])]
            if len(drawn) <= height:
                return drawn
        return []


@contextmanager
def progress_display(builds: Sequence[str], layout: Layout | None = None) -> Iterator[Display]:
    """With a `layout`, the builds are shown as a grid."""
    console = terminal(stderr=True)
    if not is_live(console):
        is_long = len(builds) > _MOST_IN_A_FULL_LOG
        yield _GridLines(console, layout) if layout and is_long else _Lines(console)
    elif layout:
        display = _LiveGrid(console, layout)
        with Live(display, console=console, transient=True, refresh_per_second=2):
            yield display
    else:
        name = TextColumn("{task.description}", markup=False, style="bold")
        step = TextColumn("{task.fields[step]}", markup=False)
        columns = (SpinnerColumn(), name, TimeElapsedColumn(), step)
        with Progress(*columns, console=console, transient=True) as progress:
            yield _Live(progress, builds)
