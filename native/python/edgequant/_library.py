"""Loads the C library, and turns its status codes into exceptions."""

import ctypes
import operator
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

_SUFFIX = {"win32": ".dll", "darwin": ".dylib", "ios": ".dylib"}.get(sys.platform, ".so")
_FILE = Path(__file__).with_name(f"libedgequant{_SUFFIX}")
try:
    library = ctypes.CDLL(str(_FILE))
except OSError as error:
    raise ImportError(f"edgequant cannot load its C library: {error}") from None

ErrorBuffer = ctypes.c_char * 256  # eq_error

# By eq_status.
_EXCEPTIONS: dict[int, type[Exception]] = {
    2: TypeError,
    4: IndexError,
    6: MemoryError,
    7: RuntimeError,
}


def exception_for(status: int, error: "ctypes.Array[ctypes.c_char]") -> Exception:
    return _EXCEPTIONS.get(status, ValueError)(error.value.decode(errors="replace"))


def declare(name: str, result: Any, *parameters: Any) -> Callable[..., Any]:
    """A C function with the given ctypes signature."""
    function = library[name]
    function.restype = result
    function.argtypes = parameters
    return function


def declare_checked(name: str, *parameters: Any) -> Callable[..., None]:
    """A C function that returns a status and ends in an `eq_error *`, as one that raises."""
    function = declare(name, ctypes.c_int, *parameters, ctypes.c_char_p)

    def call(*arguments: object) -> None:
        error = ErrorBuffer()
        if status := function(*arguments, error):
            raise exception_for(status, error)

    return call


def thread_count(threads: int | None) -> int:
    """The C value of a `threads` argument."""
    if threads is None:
        return 0
    try:
        count = operator.index(threads)
    except TypeError:
        raise TypeError(f"threads must be an integer or None, not {threads!r}") from None
    if count < 1:
        raise ValueError(f"threads must be at least 1, or None for all CPUs, not {count}")
    return count if count < 2**31 else 2**31 - 1
