"""Python's DLLs, on a system whose modules name them: what they export, and import libraries.

The names come from conda-forge's x64 package, which no architecture differs from. For a version
that it lacks, they are the previous version's, changed as Linux's were.
"""

import json
from functools import cache, partial
from pathlib import Path

lazy from abi3info import DATAS, FUNCTIONS

from crossdock.fetch import conda
from crossdock.python import base_headers
from crossdock.python.spec import PYTHONS, PythonSpec
from crossdock.support import files
from crossdock.support.cache import store
from crossdock.support.cache.keys import short_digest
from crossdock.systems.base import System
lazy from crossdock.formats.binary import pe_exports
lazy from crossdock.toolchains.mingw import import_library

_FOLDER = "win-64"
_EXPORTS = "exports.json"


def pyconfig(python: PythonSpec) -> str:
    """It is written by hand, and chooses its sizes by the compiler's macros."""
    nearest = _nearest(python)
    text = (_package(nearest) / "pyconfig.h").read_text()
    return text.replace(f"python3{nearest.minor}", f"python3{python.minor}")


@cache
def exports(python: PythonSpec) -> frozendict[str, bool]:
    """Each name, and whether it is that of data."""
    nearest = _nearest(python)
    known = json.loads((_package(nearest) / _EXPORTS).read_text())
    if nearest == python:
        return frozendict(known)
    now, before = base_headers.exports(python), base_headers.exports(nearest)
    names = (known.keys() & now) | (now - before) | (_stable(python) - _stable(nearest))
    data = base_headers.variables(python)
    return frozendict((name, known.get(name, name in data)) for name in sorted(names))


def import_libraries(system: System, python: PythonSpec) -> Path:
    """A folder like the `libs` of an installed Python."""
    own, *stable = system.python_dlls(python.abi)
    every = exports(python)
    limited = {name: every[name] for name in sorted(_stable(python) & every.keys())}
    contents = {own: dict(every), **dict.fromkeys(stable, limited)}

    def fill(folder: Path) -> None:
        for dll, names in contents.items():
            lines = (f"{name}{' DATA' * is_data}" for name, is_data in names.items())
            definition = "\n".join([f"LIBRARY {dll}", "EXPORTS", *lines, ""])
            import_library.write(system.arch, definition, (folder / dll).with_suffix(".lib"))

    name = f"python-libs-{python.abi}-{system.name}-{short_digest(contents)}"
    return store.provide(name, f"Python {python}'s import libraries for {system.name}", fill)


def _stable(python: PythonSpec) -> set[str]:
    items = (*table.values() for table in (FUNCTIONS, DATAS))
    usable = (item for item in items if not item.ifdef or item.ifdef.windows is True)
    return {item.symbol.name for item in usable if item.added.minor <= python.minor}


def _nearest(python: PythonSpec) -> PythonSpec:
    alike = (p for p in PYTHONS.values() if p.threading == python.threading and p <= python)
    return max(p for p in alike if _FOLDER in p.conda)


def _package(python: PythonSpec) -> Path:
    what = f"the names in Python {python}'s DLL"
    return store.provide(f"python-dll-{python.abi}", what, partial(_fill, python, what))


def _fill(python: PythonSpec, what: str, folder: Path) -> None:
    with files.scratch_folder() as package:
        conda.extract_alone(what, _FOLDER, python.conda_spec, package)
        next(package.glob("include/**/pyconfig.h")).move_into(folder)
        dll = package / f"python{python.abi.removeprefix('cp')}.dll"
        (folder / _EXPORTS).write_text(json.dumps(pe_exports(dll), sort_keys=True))
