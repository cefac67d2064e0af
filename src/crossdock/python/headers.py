"""A target's Python headers. Only pyconfig.h differs between systems, so it is derived."""

import re
import shutil
from collections.abc import Mapping
from pathlib import Path

from crossdock.python import base_headers, dlls
from crossdock.python.spec import PythonSpec
from crossdock.support import files
from crossdock.support.cache import store
from crossdock.support.cache.keys import short_digest
from crossdock.systems.base import System

# The compiler's word for each size. No test can show a wrong one where there is no interpreter.
_CHECKED = {"VOID_P": "POINTER", "LONG": "LONG", "SIZE_T": "SIZE_T", "WCHAR_T": "WCHAR_T"}
_IN_NUMPY = {
    **{name: name for name in ("LONG", "WCHAR_T")},
    **dict.fromkeys(("INTP", "UINTP", "PY_INTPTR_T"), "VOID_P"),
    "LONGDOUBLE": "LONG_DOUBLE",
}


def headers(system: System, python: PythonSpec) -> Path:
    """The folder of the target's Python.h."""
    macros: dict[str, object] = {**system.python_macros}
    macros["Py_GIL_DISABLED"] = 1 if python.threading else None
    if python.minor >= 15:
        macros["SOABI_PLATFORM"] = f'"{system.module_triplet}"'
    own_text = ""
    if system.python_dlls(python.abi):
        own_text = system.completed_pyconfig(dlls.pyconfig(python), python.abi)

    def fill(folder: Path) -> None:
        copy = shutil.copytree(base_headers.folder(python), folder / f"python{python}")
        files.set_writable(copy, True)
        text = own_text or _with_macros((copy / "pyconfig.h").read_text(), macros)
        checks = (
            f"#if defined __SIZEOF_{own}__ && __SIZEOF_{own}__ != SIZEOF_{name}\n"
            f'#error "these Python headers are for {system.name}, and the compiler is not"\n'
            "#endif\n"
            for name, own in _CHECKED.items()
        )
        (copy / "pyconfig.h").write_text("".join([text, *checks]))

    name = f"headers-{python.abi}-{system.name}-{short_digest(own_text or macros)}"
    what = f"Python {python}'s headers for {system.name}"
    return store.provide(name, what, fill) / f"python{python}"


def exports(system: System, python: PythonSpec) -> set[str]:
    """The names that the target's CPython can offer a module."""
    is_in_dll = system.python_dlls(python.abi)
    return set(dlls.exports(python)) if is_in_dll else base_headers.exports(python)


def adapt_numpy(sizes: Mapping[str, object], environment: Path) -> None:
    """Give a build environment's NumPy the target's `python_macros`, if it has a NumPy."""
    own = {f"NPY_SIZEOF_{name}": sizes[f"SIZEOF_{size}"] for name, size in _IN_NUMPY.items()}
    own["NPY_SIZEOF_COMPLEX_LONGDOUBLE"] = 2 * int(str(sizes["SIZEOF_LONG_DOUBLE"]))
    own["NPY_HAVE_ENDIAN_H"] = None  # only Linux has it, and NumPy knows each CPU's order anyway
    for path in environment.glob("lib/*/site-packages/numpy/*/include/numpy/_numpyconfig.h"):
        path.write_text(_with_macros(path.read_text(), own))


def _with_macros(text: str, macros: Mapping[str, object]) -> str:
    """None leaves one undefined. One that the file does not mention is not added."""
    for name, value in macros.items():
        line = f"/* #undef {name} */" if value is None else f"#define {name} {value}"
        mention = rf"^(# *define +{name}\b.*|/\* *# *undef +{name} *\*/)$"
        text = re.sub(mention, line, text, flags=re.MULTILINE)
    # autoconf defines this one inside a condition of its own.
    return text + "#define WORDS_BIGENDIAN 1\n" * bool(macros.get("WORDS_BIGENDIAN"))
