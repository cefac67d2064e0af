"""Makes pkg-config and CMake package files work wherever an artifact is unpacked."""

import os
import re
from pathlib import Path

from crossdock.support import files
from crossdock.support.cache import store

# What each kind of file calls its own folder.
_HERE = {".pc": "${pcfiledir}", ".cmake": "${CMAKE_CURRENT_LIST_DIR}"}


def relocate(tree: Path, prefix: Path | None) -> None:
    """`prefix` is where the build believed that `tree` would be."""
    for path in files.walk(tree):
        if path.is_symlink():
            target = path.readlink()
            if top := next((p for p in (tree, prefix) if p and target.is_relative_to(p)), None):
                path.unlink()
                path.symlink_to(
                    (tree / target.relative_to(top)).relative_to(path.parent, walk_up=True)
                )
        elif path.suffix in _HERE and path.is_file():
            before = os.fsdecode(path.read_bytes())
            text = _with_plain_libraries(before)
            # A find module's paths are places to search on the user's machine.
            if prefix and not path.name.startswith("Find"):
                text = _from_here(text, path, tree, prefix)
            if text != before:
                path.unlink()
                path.write_bytes(os.fsencode(text))


def _with_plain_libraries(text: str) -> str:
    """`find_library(m)` gives a path in our sysroot, where a user's linker needs `-lm`."""
    entry = re.escape(str(store.tools())) + "/[^/]+"
    text = re.sub(entry + r"/[\w./+-]*/lib([\w+-]+)\.(?:so|a)\b", r"-l\1", text)
    return re.sub(entry + "(?=/usr/)", "", text)


def _from_here(text: str, path: Path, tree: Path, prefix: Path) -> str:
    top = f"{_HERE[path.suffix]}/{os.path.relpath(tree, path.parent)}"

    def moved(found: re.Match[str]) -> str:
        return top + found[1] if (tree / found[1].lstrip("/")).exists() else found[0]

    start = r"(?:(?<![\w./}-])|(?<=-[IL]))"
    return re.sub(rf"{start}{re.escape(str(prefix))}(?![\w.-])([\w./+-]*)", moved, text)
