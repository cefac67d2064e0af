"""CPython's source, from Debian. Testing moves, so a mirror may lack what its index names."""

import re
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from crossdock.fetch import debian
from crossdock.python.spec import PythonSpec
from crossdock.support import files
from crossdock.support.cache import store
from crossdock.support.errors import ToolError

# Any other failure, such as the network's, is an error and no excuse.
_NOT_THERE = re.compile(r"\.tar\.\w+ answered 404|there is no source package")
_LACKING = "lacking"


def unpack(python: PythonSpec, folder: Path) -> str:
    """Gives Debian's version."""
    what = f"Python {python.version}'s source"
    return debian.source(what, f"python{python.version}", python.source, folder)


def absence(python: PythonSpec, platform: str) -> str | None:
    """As far as is known without the network."""
    if not python.source:
        cause = "Debian has no source of it to compile"
    elif (store.tools() / _answer(python) / _LACKING).exists():
        cause = "Debian's mirror does not have its source today"
    else:
        return None
    return f"nobody packages Python {python} for {platform}, and {cause}"


def look_for(python: PythonSpec) -> None:
    """Ask the mirror, at most once a day, for one that it may lack. `absence` then knows."""
    if python.source == debian.TESTING:
        store.provide(_answer(python), f"Python {python.version}'s source", partial(_ask, python))


def _answer(python: PythonSpec) -> str:
    return f"python-source-{python.version}-{datetime.now(UTC).date()}"


def _ask(python: PythonSpec, folder: Path) -> None:
    with files.scratch_folder() as scratch:
        try:
            unpack(python, scratch)
        except ToolError as error:
            if not _NOT_THERE.search(str(error)):
                raise
            (folder / _LACKING).write_text(str(error))
