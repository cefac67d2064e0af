"""Finding licence files."""

import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from crossdock.support.errors import AuditError

_NAME = re.compile(r"(UN)?LICEN[CS]E.*|COPYING.*", re.IGNORECASE)


def is_licence(path: Path) -> bool:
    named = _NAME.fullmatch(path.name) or path.parent.name.lower() == "licenses"
    return bool(named) and path.is_file() and path.stat().st_size > 0


def add_licence(tree: Path, named: Sequence[str], source: Path, root: Path) -> None:
    """Copy the row's licence files into the top of an archive, or a wheel's folder for them."""
    paths = [source / name for name in named] or _found_in(source) or _found_in(root)
    for path in paths:
        if not path.is_file():
            raise AuditError(f"the licence {path.relative_to(source)} is missing or git-ignored")
        destination = tree / ("" if is_licence(path) else "licenses") / path.name
        destination.parent.mkdir(exist_ok=True)
        destination.unlink(missing_ok=True)
        shutil.copyfile(path, destination)


def _found_in(folder: Path) -> list[Path]:
    return sorted(filter(is_licence, folder.iterdir()))
