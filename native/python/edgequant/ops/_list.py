"""Recorded lists."""

import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from ctypes import POINTER, byref, c_char_p, c_int, c_size_t, c_void_p, string_at
from functools import partial
from typing import NamedTuple, NoReturn

from .._library import ErrorBuffer, declare, declare_checked, exception_for, library, thread_count
from .._tensor import Tensor
from ._encoding import RECORD_SIZE, decode
from ._recording import Recording, current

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

    def __init__(self) -> None:
        self._handle = c_void_p()
        self._error = ErrorBuffer()
        self._calls: dict[int | None, Callable[[], int]] = {}  # by `threads`
        self._kept: list[object] = []

    def run(self, *, threads: int | None = None) -> None:
        """Run every operator in order. A bad index is found before anything is written."""
        if _recording() is not None:
            raise RuntimeError("a list cannot run inside a `with record()` block")
        try:
            status = self._calls[threads]()
        except (KeyError, TypeError):
            status = self._prepare(threads)()
        if status:
            raise exception_for(status, self._error)

    def steps(self) -> list[Step]:
        """What the list runs, and where it last ran."""
        formats = {w._handle.value: w.format for w in self._kept if isinstance(w, Tensor)}
        steps: list[Step] = []
        while pointer := _operator(self._handle, len(steps)):
            name, weights = decode(string_at(pointer, RECORD_SIZE))
            ran_on = _ran_on(self._handle, len(steps))
            steps.append(Step(name, formats.get(weights), ran_on and ran_on.decode()))
        return steps

    def __reduce__(self) -> NoReturn:
        raise TypeError("a list refers to its own arrays, so it cannot be copied or pickled")

    def _prepare(self, threads: int | None) -> Callable[[], int]:
        """Converts the arguments once, which would otherwise take as long as a short list."""
        if not self._handle:
            raise RuntimeError("the list's `with record()` block has not ended well")
        handle = c_void_p.from_param(self._handle.value)
        count = c_int.from_param(thread_count(threads))
        self._calls[threads] = partial(_run, handle, count, byref(self._error))
        return self._calls[threads]

    def _finish(self, recording: Recording) -> None:
        self._kept = list(recording.kept.values())
        _create(bytes(recording.records), len(recording), byref(self._handle))
        weakref.finalize(self, _free, self._handle).atexit = False


@contextmanager
def record() -> Iterator[OperatorList]:
    """Collect this thread's operator calls instead of running them.

    Each call returns the array that `run` will fill. NumPy's views of it may feed later operators;
    NumPy's arithmetic is not recorded.
    """
    if current.get() is not None:
        raise RuntimeError("a list is already being recorded")
    operators, recording = OperatorList(), Recording()
    token = current.set(recording)
    try:
        yield operators
    finally:
        current.reset(token)
        recording.close()
    operators._finish(recording)
