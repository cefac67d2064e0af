"""Exported CMake and pkg-config files, freed of the paths at which the build found libraries."""

import os
import re
from pathlib import Path

from crossdock.support import files


def name_libraries_plainly(tree: Path, tools: Path) -> None:
    """`find_library(m)` gives a path in our sysroot, where a user's linker needs `-lm`."""
    entry = re.escape(os.fsencode(tools)) + rb"/[^/]+"
    library = re.compile(entry + rb"/[\w./+-]*/lib([\w+-]+)\.(?:so|a)\b")
    for path in files.walk(tree):
        if path.suffix in (".cmake", ".pc") and path.is_file() and not path.is_symlink():
            text = path.read_bytes()
            if (plain := re.sub(entry + rb"(?=/usr/)", b"", library.sub(rb"-l\1", text))) != text:
                path.unlink()
                path.write_bytes(plain)
