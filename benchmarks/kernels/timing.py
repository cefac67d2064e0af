"""Times rivals in turns, so that each meets the same machine."""

import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import NamedTuple

# Long enough for the last side's workers to stop spinning: OpenMP's spin for milliseconds.
_PAUSE = 0.015
_TURN = 0.02
_FEWEST_CALLS = 3
# Taken while a side has had no clean turn, and long enough for the system to spread its threads.
_SPARE_ROUNDS, _SPARE_TURN = 6, 0.25

# Races in which some side never had the CPUs to itself. ggml's threads wait for one another, so
# a busy machine can slow it a hundredfold: such a race proves nothing.
disturbed_races: list[float] = []


class _Turn(NamedTuple):
    seconds: float
    queued: float  # the share of the turn that our threads spent waiting for a CPU


def race(*sides: Callable[[], object], rounds: int) -> list[float]:
    """Seconds per call for each side: the median of its calls in its best turn."""
    turns: list[list[_Turn]] = [[] for _ in sides]
    for done in range(1, rounds + _SPARE_ROUNDS + 1):
        for side, taken in zip(sides, turns, strict=True):
            taken.append(_turn(side, _TURN if done <= rounds else _SPARE_TURN))
        queued = max(min(turn.queued for turn in taken) for taken in turns)
        if done >= rounds and queued < 0.25:
            break
    else:
        disturbed_races.append(queued)
    return [min(taken).seconds for taken in turns]


def _seconds_queued() -> float:
    threads = Path("/proc/self/task").glob("*/schedstat")
    return sum(int(thread.read_text().split()[1]) for thread in threads) / 1e9


def _turn(side: Callable[[], object], length: float) -> _Turn:
    time.sleep(_PAUSE)
    side()  # wakes the workers and fills the caches
    queued = _seconds_queued()
    times: list[float] = []
    start = time.perf_counter()
    deadline = start + length
    while start < deadline or len(times) < _FEWEST_CALLS:
        side()
        end = time.perf_counter()
        times.append(end - start)
        start = end
    return _Turn(median(times), (_seconds_queued() - queued) / sum(times))
