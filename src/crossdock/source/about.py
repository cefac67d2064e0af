"""What a project already says of itself: one line, and where to read more."""

import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from crossdock.manifest import Link
from crossdock.source import setup_files
from crossdock.support import files

_LONGEST = 300
_MOST_LINKS = 6
_READMES = ("README.md", "README.rst")
_Declared = tuple[object, object]  # a description, and addresses by their names


def description(folder: Path) -> str | None:
    texts = (" ".join(text.split()) for text, _ in _declared(folder) if isinstance(text, str))
    return next((text[:_LONGEST] for text in texts if text), None)


def links(root: Path, source: str) -> list[Link]:
    """Its addresses on the web, or else its README."""
    for _, urls in _declared(root / source):
        named = urls.items() if isinstance(urls, dict) else ()
        found = [Link(text=text, url=url) for text, url in named if isinstance(url, str)]
        if found := [link for link in found if not link.document]:
            return found[:_MOST_LINKS]
    readmes = (Path(folder, name) for folder in (source, ".") for name in _READMES)
    at_hand = [path.as_posix() for path in readmes if (root / path).is_file()]
    return [Link(text="Documentation", url=path) for path in at_hand[:1]]


def _declared(folder: Path) -> Iterator[_Declared]:
    with suppress(OSError, ValueError, AttributeError):  # the build says what is wrong with it
        project = tomllib.loads(files.lenient_text(folder / "pyproject.toml")).get("project", {})
        yield project.get("description"), project.get("urls")
    stated = setup_files.stated(folder)
    yield stated.get("description"), {"Homepage": stated.get("url")}
    with suppress(OSError):
        text = files.lenient_text(folder / "CMakeLists.txt")
        call = re.search(r'(?im)^[ \t]*project\s*\(((?:"[^"]*"|[^")])*)', text)
        # A value with a variable or an escape in it is known only to CMake.
        words = dict(re.findall(r'(\w+)\s+"([^"$\\]*)"', call[1] if call else ""))
        yield words.get("DESCRIPTION"), {"Homepage": words.get("HOMEPAGE_URL")}
