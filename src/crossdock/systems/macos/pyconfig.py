"""How a Mac's pyconfig.h differs from Linux's."""

import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from crossdock.fetch import conda
from crossdock.support import files
from crossdock.support.cache import store

_VERSION = "3.14"  # what the system has does not depend on it
_WHAT = "Python's configuration for macOS"
_FEATURE = re.compile(r"^(?:#define (HAVE_\w+) 1$|/\* #undef (HAVE_\w+) \*/)", re.MULTILINE)
_ON_EVERY_MAC = {
    "SIZEOF_FPOS_T": 8,
    "SIZEOF_PTHREAD_KEY_T": 8,
    "WITH_DYLD": 1,
    # With these, Apple's headers would hide all that POSIX lacks.
    **dict.fromkeys(("_POSIX_C_SOURCE", "_XOPEN_SOURCE", "_XOPEN_SOURCE_EXTENDED")),
    **dict.fromkeys(("MAJOR_IN_SYSMACROS", "PTHREAD_KEY_T_IS_COMPATIBLE_WITH_INT")),
    **dict.fromkeys(("PY_HAVE_PERF_TRAMPOLINE", "HAVE_USABLE_WCHAR_T")),
}


def macros(of_the_architecture: Mapping[str, int | None], is_arm: bool) -> dict[str, int | None]:
    widest = dict.fromkeys(("SIZEOF_LONG_DOUBLE", "ALIGNOF_MAX_ALIGN_T"), 8 if is_arm else 16)
    return {**_features(), **of_the_architecture, **_ON_EVERY_MAC, **widest}


@cache
def _features() -> dict[str, int | None]:
    """Which headers and functions there are. Projects test these macros too."""
    text = (store.provide(f"pyconfig-macos-{_VERSION}", _WHAT, _fill) / "pyconfig.h").read_text()
    return {present or absent: 1 if present else None for present, absent in _FEATURE.findall(text)}


def _fill(folder: Path) -> None:
    with files.scratch_folder() as package:
        spec = f"python {_VERSION}.* *_cp{_VERSION.replace('.', '')}"
        conda.extract_alone(_WHAT, "osx-arm64", spec, package)
        (package / f"include/python{_VERSION}/pyconfig.h").move_into(folder)
