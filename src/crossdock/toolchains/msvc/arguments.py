"""A command line as MSVC's programs read it."""

import codecs
import re
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import NoReturn

type Command = list[str]  # its first word is the variable that holds the tool, such as CC


def split(text: str) -> list[str]:
    """A backslash is part of a path, unless it is before a quote."""
    words = re.findall(r'(?:\\"|"(?:\\"|[^"])*"|[^\s"])+', text)
    return [re.sub(r'\\(")|"', r"\1", word) for word in words]


def with_response_files(words: Iterable[str]) -> list[str]:
    def contents(name: str) -> list[str]:
        try:
            data = Path(path(name)).read_bytes()
        except OSError as error:
            stop(f"cannot read the response file {name}: {error.strerror}")
        return split(data.decode("utf-16" if data.startswith(codecs.BOM_UTF16_LE) else "utf-8"))

    return [*(contents(word[1:]) if word.startswith("@") else [word]) for word in words]


def is_option(word: str) -> bool:
    """An absolute path starts as an option does."""
    return word.startswith("-") or (word.startswith("/") and not Path(word).is_file())


def path(word: str) -> str:
    return word.replace("\\", "/")


def stop(reason: str) -> NoReturn:
    sys.exit(f"error: {reason}")
