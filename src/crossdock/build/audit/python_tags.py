"""Whether a wheel's Python and ABI tags are true of its binaries."""

import re
from collections.abc import Iterator, Set

from packaging.tags import Tag
lazy from abi3info import DATAS, FUNCTIONS

from crossdock.formats.binary import Binary
from crossdock.python import sources
from crossdock.python.headers import exports
from crossdock.python.spec import PYTHONS
from crossdock.systems import host_platform
from crossdock.systems.base import System

_SUFFIX = re.compile(r"\.(cpython-[\w-]+|abi3[\w-]*)\.so$|\.cp3\d+t?-\w+\.pyd$")


def findings(binary: Binary, tag: Tag, platform: System) -> Iterator[str]:
    suffix = match[0] if (match := _SUFFIX.search(binary.path.name)) else None
    if tag.abi == "none":
        if binary.python_symbols or suffix:
            yield f"uses Python's C API, but the tag {tag.interpreter}-none promises any Python"
        return
    # The suffixes of other interpreters and systems are not known.
    if platform.builds_modules and tag.interpreter.startswith("cp"):
        allowed = platform.module_suffixes(tag.abi)
        if suffix and suffix not in allowed:
            yield f"has the suffix of another Python; a {tag} wheel needs {allowed[0]}"
        if dlls := platform.python_dlls(tag.abi):
            if binary.is_python_module and not binary.path.name.endswith(allowed):
                yield f"is a module that Python will not find; its name has to end in {allowed[0]}"
            for name in (name for name in binary.python_dlls if name not in dlls):
                yield f"imports {name}, the DLL of another Python; a {tag} wheel needs {dlls[0]}"
    if tag.abi.startswith("abi3") and (unstable := sorted(_outside_the_stable_abi(binary, tag))):
        yield f"uses {', '.join(unstable[:5])}, not in the stable ABI of {tag.interpreter}"


def unknown_imports(binary: Binary, tag: Tag, system: System, provided: Set[str]) -> Iterator[str]:
    """What only an import would show elsewhere. `provided` is what the wheel's libraries define."""
    python = next((p for p in PYTHONS.values() if p.abi == tag.abi), None)
    if not (python and system.builds_modules and not sources.is_packaged(system, python)):
        return
    if not host_platform().can_build:
        return  # the import itself follows, on this machine
    if names := sorted({*binary.python_symbols} - exports(system, python) - provided):
        yield f"uses {', '.join(names[:5])}, which Python {python} does not have"


def _outside_the_stable_abi(binary: Binary, tag: Tag) -> set[str]:

    minor = int(tag.interpreter.removeprefix("cp3"))
    added = {
        symbol.name: item.added for table in (FUNCTIONS, DATAS) for symbol, item in table.items()
    }
    return {
        name for name in binary.python_symbols if name not in added or added[name].minor > minor
    }
