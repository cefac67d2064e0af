"""Finding licence files."""

import filecmp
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
    for path in sorted(paths, key=lambda path: len(path.parts)):
        name = path.relative_to(source if path.is_relative_to(source) else root)
        if not path.is_file():
            raise AuditError(f"the licence {name} is missing or git-ignored")
        # Another text may have its name: a vendored library's, or one that the build installed.
        plain = tree / ("" if is_licence(path) else "licenses") / path.name
        places = (plain, tree / "licenses" / name, tree / "licenses/source" / name)
        free = (p for p in places if not p.exists() or filecmp.cmp(path, p, shallow=False))
        if not (destination := next(free, None)):
            raise AuditError(f"the build installs other texts where the licence {name} belongs")
        destination.parent.mkdir(parents=True, exist_ok=True)
        destination.unlink(missing_ok=True)
        shutil.copyfile(path, destination)


def _found_in(folder: Path) -> list[Path]:
    return sorted(filter(is_licence, folder.iterdir()))
