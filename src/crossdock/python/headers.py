"""A target's Python headers. Only pyconfig.h differs between systems, so it is derived."""

import re
import shutil
from collections.abc import Mapping
from functools import partial
from pathlib import Path

from crossdock.fetch import conda
from crossdock.python.spec import PythonSpec
from crossdock.support import files
from crossdock.support.cache import store
from crossdock.support.cache.keys import short_digest
from crossdock.systems.base import System
lazy from crossdock.formats.binary import parse_elf

_EXPORTS = "exports.txt"
_DECLARED = re.compile(r"PyAPI_(?:FUNC|DATA)\s*\((?:[^()]|\([^()]*\))*\)[^;]*?\b(_?Py\w+)\s*[(;\[]")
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

    def fill(folder: Path) -> None:
        copy = shutil.copytree(_base(python.version) / "include", folder / f"python{python}")
        files.set_writable(copy, True)
        text = _with_macros((copy / "pyconfig.h").read_text(), macros)
        checks = (
            f"#if defined __SIZEOF_{own}__ && __SIZEOF_{own}__ != SIZEOF_{name}\n"
            f'#error "these Python headers are for {system.name}, and the compiler is not"\n'
            "#endif\n"
            for name, own in _CHECKED.items()
        )
        (copy / "pyconfig.h").write_text("".join([text, *checks]))

    name = f"headers-{python.abi}-{system.name}-{short_digest(macros)}"
    what = f"Python {python}'s headers for {system.name}"
    return store.provide(name, what, fill) / f"python{python}"


def exports(python: PythonSpec) -> set[str]:
    """The names that a CPython of this version can offer a module, on any system."""
    return set((_base(python.version) / _EXPORTS).read_text().split())


def adapt_numpy(sizes: Mapping[str, object], environment: Path) -> None:
    """Give a build environment's NumPy the target's `python_macros`, if it has a NumPy."""
    own = {f"NPY_SIZEOF_{name}": sizes[f"SIZEOF_{size}"] for name, size in _IN_NUMPY.items()}
    own["NPY_SIZEOF_COMPLEX_LONGDOUBLE"] = 2 * int(str(sizes["SIZEOF_LONG_DOUBLE"]))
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


def _base(version: str) -> Path:
    """conda-forge's for x86-64, which claim no function of a recent glibc, as Debian's do."""
    what = f"Python {version}'s headers"
    return store.provide(f"headers-{version}", what, partial(_fill_base, version, what))


def _fill_base(version: str, what: str, folder: Path) -> None:
    with files.scratch_folder() as package:
        build = f"*_cp{version.replace('.', '')}" if version >= "3.13" else "*_cpython"
        conda.extract_alone(what, "linux-64", f"python {version}.* {build}", package)
        (package / f"include/python{version}").move(folder / "include")
        program = parse_elf(package / f"bin/python{version}")
        names = {str(symbol.name) for symbol in program.exported_symbols}
    for header in folder.rglob("*.h"):
        names.update(_DECLARED.findall(header.read_text()))
    (folder / _EXPORTS).write_text("\n".join(sorted(names)))
