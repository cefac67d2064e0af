"""One tree of universal files, from a tree for each architecture."""

import filecmp
from collections.abc import Mapping
from pathlib import Path

from crossdock.formats import universal
from crossdock.formats.binary import read
from crossdock.support import files
from crossdock.support.errors import AuditError

_PAGE_BITS = 14  # dyld maps each half straight from the file


def join_trees(trees: Mapping[str, Path]) -> Path:
    """The first of `trees`, which are by processor, becomes the result."""
    top = next(iter(trees.values()))
    names = {path.relative_to(tree) for tree in trees.values() for path in files.walk(tree)}
    for name in sorted(names):
        copies = {arch: tree / name for arch, tree in trees.items()}
        first, *others = (path for path in copies.values() if path.exists(follow_symlinks=False))
        if first.is_dir() and not first.is_symlink():
            (top / name).mkdir(exist_ok=True)
        elif first != top / name:
            first.move(top / name)
        elif first.is_symlink() or all(filecmp.cmp(first, path, False) for path in others):
            continue
        elif read(first) or name.suffix == ".a":
            joined = first.with_name(f"{first.name}.universal")
            universal.join(copies, joined, _PAGE_BITS)
            joined.chmod(first.stat().st_mode)
            joined.replace(first)
        elif not name.parts[0].endswith(".dist-info"):
            raise AuditError(
                f"{name} differs between {' and '.join(trees)}, and is not machine code that "
                "could be joined; build macos-arm64 and macos-x64 instead"
            )
    return top
