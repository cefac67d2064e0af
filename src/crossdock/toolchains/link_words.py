"""A linker's command line, as clang hands it over."""

import shlex
from collections.abc import Iterable
from pathlib import Path


def expand(arguments: Iterable[str]) -> list[str]:
    """Write out each `@file`. A word such as `@rpath/libz.dylib` names no file, and stays."""
    words = []
    for word in arguments:
        if word.startswith("@") and Path(word[1:]).is_file():
            words += expand(shlex.split(Path(word[1:]).read_text()))
        else:
            words.append(word)
    return words
