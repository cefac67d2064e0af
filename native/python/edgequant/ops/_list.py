"""Recorded lists."""

import os
import warnings
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from ctypes import POINTER, byref, c_char_p, c_int, c_size_t, c_void_p, string_at
from functools import partial
from threading import RLock, get_ident
from typing import NamedTuple, NoReturn

import numpy as np

from .._context import active_recording, current
from .._library import ErrorBuffer, declare, declare_checked, exception_for, library, thread_count
from .._tensor import Tensor
from ._encoding import RECORD_SIZE, Array, decode
from ._guard import early_read_error
from ._masks import refuse_keep_mask
from ._recording import Recording

_create = declare_checked("eq_list_create", c_char_p, c_size_t, POINTER(c_void_p))
_run = library["eq_list_run"]
_free = declare("eq_list_free", None, c_void_p)
_operator = declare("eq_list_op", c_void_p, c_void_p, c_size_t)
_ran_on = declare("eq_list_ran_on", c_char_p, c_void_p, c_size_t)
_recording = current.get


class Step(NamedTuple):
    """An operator that is left after fusion."""

    operator: str
    format: str | None  # of its weights
    ran_on: str | None  # the code path or accelerator of the last run


class OperatorList:
    """Operators that run in one native call, on what their arrays hold at that time."""

    def __init__(self, recording: Recording) -> None:
        self._recording = recording
        self._handle = c_void_p()
        self._error = ErrorBuffer()
        self._calls: dict[int | None, Callable[[], int]] = {}  # by `threads`
        self._lock = RLock()
        self._thread: int | None = None  # the first to run it
        self._copies: list[tuple[Array, Array]] | None = None  # see _share
        _lists.add(self)

    def run(self, *, threads: int | None = None) -> None:
        """Run every operator in order. A bad index is found before anything is written.

        Threads that run the same list take turns.
        """
        if _recording() is not None and active_recording() is not None:
            raise RuntimeError("a list cannot run inside a `with record()` block")
        recording = self._recording
        with self._lock:
            if self._thread != get_ident():
                self._admit_thread()
            if recording.masks:
                for mask in recording.masks.values():
                    refuse_keep_mask(mask)
            try:
                call = self._calls[threads]
            except (KeyError, TypeError):
                call = self._prepare(threads)
            if status := call():
                raise exception_for(status, self._error)
            if self._copies:
                for result, scratch in self._copies:
                    result[:] = scratch
            recording.progress.filled = True

    def steps(self) -> list[Step]:
        """What the list runs, and where it last ran."""
        kept = list(self._recording.kept.values())
        formats = {w._handle.value: w.format for w in kept if isinstance(w, Tensor)}
        steps: list[Step] = []
        while pointer := _operator(self._handle, len(steps)):
            name, weights = decode(string_at(pointer, RECORD_SIZE))
            ran_on = _ran_on(self._handle, len(steps))
            steps.append(Step(name, formats.get(weights), ran_on and ran_on.decode()))
        return steps

    def __reduce__(self) -> NoReturn:
        raise TypeError("a list refers to its own arrays, so it cannot be copied or pickled")

    def _admit_thread(self) -> None:
        if not self._handle:
            raise RuntimeError("the list's `with record()` block has not ended well")
        if not all(other.filled for other in self._recording.needs):
            raise RuntimeError("the list uses a result of another list, which has not run yet")
        if self._thread is None:
            self._thread = get_ident()
        elif self._copies is None:
            self._share()

    def _share(self) -> None:
        """From now on work in other memory, since one thread may read while another runs."""
        records, copies = self._recording.relocated()
        self._compile(records)
        self._copies = copies

    def _prepare(self, threads: int | None) -> Callable[[], int]:
        """Converts the arguments once, which would otherwise take as long as a short list."""
        handle = c_void_p.from_param(self._handle.value)
        count = c_int.from_param(thread_count(threads))
        self._calls[threads] = partial(_run, handle, count, byref(self._error))
        return self._calls[threads]

    def _compile(self, records: bytes) -> None:
        handle = c_void_p()
        _create(records, len(records) // RECORD_SIZE, byref(handle))
        weakref.finalize(self, _free, handle).atexit = False
        self._handle, self._calls = handle, {}


_lists: weakref.WeakSet[OperatorList] = weakref.WeakSet()


def _unlock_lists() -> None:
    """A forked child lacks the thread that would release a lock."""
    for operators in _lists:
        operators._lock = RLock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_unlock_lists)


def _on_invalid(usual: str, kind: str, flags: int) -> None:
    """NumPy calls this after an invalid operation, such as arithmetic on the guard's marks."""
    if (recording := active_recording()) is not None and recording.guard.has_marks:
        raise early_read_error()
    if usual == "raise":
        raise FloatingPointError(f"{kind} encountered")
    if usual != "ignore":
        warnings.warn(f"{kind} encountered", RuntimeWarning, stacklevel=2)


@contextmanager
def record() -> Iterator[OperatorList]:
    """Collect this thread's operator calls instead of running them.

    Each call returns a result that `run` will fill. Until then it may feed later operators, as may
    NumPy's views of it, but reading or writing its values raises RuntimeError.
    """
    if active_recording() is not None:
        raise RuntimeError("a list is already being recorded")
    recording = Recording()
    operators = OperatorList(recording)
    token = current.set(recording)
    try:
        with np.errstate(invalid="call", call=partial(_on_invalid, np.geterr()["invalid"])):
            yield operators
        recording.guard.verify()
    finally:
        recording.close()
        current.reset(token)
    operators._compile(bytes(recording.records))
