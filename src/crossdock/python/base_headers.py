"""The one set of headers for each version, from which every target's are made."""

import re
from functools import partial
from pathlib import Path

from crossdock.fetch import conda
from crossdock.python.spec import PythonSpec
from crossdock.support import files
from crossdock.support.cache import store
lazy from crossdock.formats.binary import parse_elf

_EXPORTS = "exports.txt"
_DECLARED = r"PyAPI_(?:%s)\s*\((?:[^()]|\([^()]*\))*\)[^;]*?\b(_?Py\w+)\s*[(;\[]"


def folder(python: PythonSpec) -> Path:
    """conda-forge's for x86-64, which claim no function of a recent glibc, as Debian's do."""
    what = f"Python {python.version}'s headers"
    fill = partial(_fill, python.with_gil, what)
    return store.provide(f"headers-{python.version}", what, fill) / "include"


def exports(python: PythonSpec) -> set[str]:
    """The names that a CPython of this version can offer a module, on any system."""
    return set(folder(python).with_name(_EXPORTS).read_text().split())


def variables(python: PythonSpec) -> set[str]:
    """Those of its `exports` that are not functions."""
    return _declared(folder(python), "DATA")


def _declared(headers: Path, kinds: str) -> set[str]:
    return {*re.findall(_DECLARED % kinds, path.read_text()) for path in headers.rglob("*.h")}


def _fill(python: PythonSpec, what: str, entry: Path) -> None:
    with files.scratch_folder() as package:
        conda.extract_alone(what, "linux-64", python.conda_spec, package)
        (package / f"include/python{python}").move(entry / "include")
        program = parse_elf(package / f"bin/python{python}")
        names = {str(symbol.name) for symbol in program.exported_symbols}
    (entry / _EXPORTS).write_text("\n".join(sorted(names | _declared(entry, "FUNC|DATA"))))
