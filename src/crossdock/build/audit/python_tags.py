"""Whether a wheel's Python and ABI tags are true of its binaries."""

import re
from collections.abc import Iterator

from packaging.tags import Tag
lazy from abi3info import DATAS, FUNCTIONS

from crossdock.formats.binary import Binary
from crossdock.systems.base import System

_SUFFIX = re.compile(r"\.(cpython-[\w-]+|abi3[\w-]*)\.so$")


def findings(binary: Binary, tag: Tag, platform: System) -> Iterator[str]:
    suffix = match[1] if (match := _SUFFIX.search(binary.path.name)) else None
    if tag.abi == "none":
        if binary.python_symbols or suffix:
            yield f"uses Python's C API, but the tag {tag.interpreter}-none promises any Python"
        return
    if system := platform.module_triplet:
        own = f"cpython-{tag.abi.removeprefix('cp')}-{system}"
        allowed = "abi3" if tag.abi == "abi3" else own
        if suffix not in (None, "abi3", allowed):
            yield f"has the suffix of another Python; a {tag} wheel needs .{allowed}.so"
    if tag.abi == "abi3" and (unstable := sorted(_outside_the_stable_abi(binary, tag))):
        yield f"uses {', '.join(unstable[:5])}, not in the stable ABI of {tag.interpreter}"


def _outside_the_stable_abi(binary: Binary, tag: Tag) -> set[str]:

    minor = int(tag.interpreter.removeprefix("cp3"))
    added = {
        symbol.name: item.added for table in (FUNCTIONS, DATAS) for symbol, item in table.items()
    }
    return {
        name for name in binary.python_symbols if name not in added or added[name].minor > minor
    }
