"""What the library offers on this machine. Nothing here needs NumPy."""

from ctypes import POINTER, byref, c_char_p, c_int, c_size_t
from itertools import count, takewhile

from ._library import declare, declare_checked

_TYPE_LIMIT = 64
_type_name = declare("eq_type_name", c_char_p, c_int)
_usable_path = declare("eq_usable_path", c_char_p, c_size_t)
_default_threads = declare("eq_default_threads", c_int)
_current_path = declare_checked("eq_current_path", POINTER(c_char_p))
_use_path = declare_checked("eq_use_path", c_char_p)

__version__: str = declare("eq_version", c_char_p)().decode()

TYPE_NUMBERS: dict[str, int] = {
    name.decode(): number for number in range(_TYPE_LIMIT) if (name := _type_name(number))
}
FORMATS = tuple(sorted(TYPE_NUMBERS))


def format_name(format: str) -> str:
    """The usual spelling of a supported format's name."""
    if not isinstance(format, str):
        raise TypeError(f"format must be a name such as 'Q4_K', not {format!r}")
    if format.upper() not in TYPE_NUMBERS:
        raise ValueError(f"unsupported format {format!r}; choose from {', '.join(FORMATS)}")
    return format.upper()


def current_path() -> str:
    """The code path in use: the one in EDGEQUANT_PATH, or else the fastest that this CPU runs."""
    name = c_char_p()
    _current_path(byref(name))
    return (name.value or b"").decode()


def usable_paths() -> tuple[str, ...]:
    """The code paths that this CPU runs, fastest first."""
    return tuple(name.decode() for name in takewhile(bool, map(_usable_path, count())))


def use_path(name: str | None) -> None:
    """Switch the whole process to a code path, or with None to the fastest."""
    if not isinstance(name, str | None):
        raise TypeError(f"a path is named by a string such as 'reference', not {name!r}")
    _use_path(None if name is None else name.encode())


def default_threads() -> int:
    """The CPUs that this process may use, after its affinity mask and cgroup quota."""
    return int(_default_threads())
