"""Each row's current step: redrawn in place on a terminal, one plain line each in a log."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Protocol

from rich.console import Console
from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

from crossdock.support.console import is_live, terminal


class Display(Protocol):
    def step(self, row_id: str, text: str) -> None: ...

    def finish(self, row_id: str, passed: bool) -> None: ...


class _Lines:
    def __init__(self, console: Console) -> None:
        self.console = console
        self.started = time.monotonic()

    def step(self, row_id: str, text: str) -> None:
        self.console.out(f"{time.monotonic() - self.started:6.1f}s {row_id}: {text}")

    def finish(self, row_id: str, passed: bool) -> None:
        self.step(row_id, "done" if passed else "FAILED")


class _Live:
    def __init__(self, progress: Progress, row_ids: Sequence[str]) -> None:
        self.progress = progress
        self.tasks = {
            name: progress.add_task(name, start=False, total=1, step="waiting") for name in row_ids
        }

    def step(self, row_id: str, text: str) -> None:
        self.progress.start_task(self.tasks[row_id])
        self.progress.update(self.tasks[row_id], step=text)

    def finish(self, row_id: str, passed: bool) -> None:
        self.progress.update(self.tasks[row_id], completed=1, step="done" if passed else "FAILED")


@contextmanager
def progress_display(row_ids: Sequence[str]) -> Iterator[Display]:
    console = terminal(stderr=True)
    if not is_live(console):
        yield _Lines(console)
        return
    name = TextColumn("{task.description}", markup=False, style="bold")
    step = TextColumn("{task.fields[step]}", markup=False)
    columns = (SpinnerColumn(), name, TimeElapsedColumn(), step)
    with Progress(*columns, console=console, transient=True) as progress:
        yield _Live(progress, row_ids)
