"""The files that a build may see, and copies of them."""

import os
import shutil
import time
from collections.abc import Iterator
from pathlib import Path

from crossdock.source.git import Repository
from crossdock.source.identity import is_by_product
from crossdock.support import files, process
from crossdock.support.cache.keys import digest
from crossdock.support.errors import InputError

# Each file's path from the root, and a mark that changes whenever the file does.
Listing = dict[str, str]


def source_files(root: Path, out: Path) -> list[str]:
    """What a build may see: everything that git does not ignore."""
    if repository := Repository.find(root):
        # Not --recurse-submodules, which passes over one that is configured as inactive.
        tracked = {
            (each.root.relative_to(root) / name).as_posix() if each is not repository else name
            for each in (repository, *repository.submodules())
            for name in each.listed("--cached")
        }
        untracked = set(repository.listed("--others", "--exclude-standard"))
    elif (root / "PKG-INFO").is_file():
        # An unpacked sdist ships generated files that its .gitignore still names.
        everything = (path.relative_to(root) for path in files.walk(root))
        tracked, untracked = set(), {p.as_posix() for p in everything if ".git" not in p.parts}
    else:
        tracked, untracked = set(), set(_unignored(root))
    environments = tuple(
        n.removesuffix("pyvenv.cfg") for n in untracked if n.endswith("/pyvenv.cfg")
    )
    wanted = tracked | {
        name
        for name in untracked
        if not name.startswith(environments) and not is_by_product(root / name, out)
    }
    return sorted(name for name in wanted if (root / name).is_file() or (root / name).is_symlink())


def _unignored(root: Path) -> Iterator[str]:
    with files.scratch_folder() as empty:
        process.query(["git", "init", "--quiet", "--bare", empty])
        git = ["git", f"--git-dir={empty}", f"--work-tree={root}"]
        names = process.query([*git, "ls-files", "-z", "--others", "--exclude-standard"], cwd=root)
    return filter(None, names.split("\0"))


def snapshot(root: Path, out: Path, frozen: Path) -> Listing:
    """Freeze the project, so that an edit during a release cannot reach half its builds."""
    try:
        listing = {name: _mark(root / name) for name in source_files(root, out)}
        # Only crossdock writes there, so an earlier copy serves if it has the same contents.
        record = frozen.with_suffix(".digest")
        if not record.exists() or record.read_text() != digest(listing):
            record.unlink(missing_ok=True)
            copy(root, listing, frozen)
            listing = {name: _mark(frozen / name) for name in listing}
            record.write_text(digest(listing))
    except PermissionError as error:
        raise InputError(f"cannot read {error.filename}; fix its mode or git-ignore it") from None
    return listing


def copy(root: Path, listing: Listing, destination: Path) -> None:
    files.fresh_folder(destination)
    for folder in {name.rpartition("/")[0] for name in listing}:
        (destination / folder).mkdir(parents=True, exist_ok=True)
    now = time.time()
    for name, mark in listing.items():
        _copy(root / name, destination / name, mark)
        # Equal times, or Make would take a shipped file for older than what it was made from.
        if not mark.startswith("link "):
            os.utime(destination / name, (now, now))


def _copy(source: Path, target: Path, mark: str) -> None:
    # Not shutil.copyfile, whose checks add several system calls to each of thousands of files.
    if mark.startswith("link "):
        target.symlink_to(source.readlink())
        return
    with source.open("rb", buffering=0) as reading, target.open("wb") as writing:
        shutil.copyfileobj(reading, writing, 1 << 18)
    target.chmod(0o755 if mark.startswith("x") else 0o644)


def _mark(path: Path) -> str:
    if path.is_symlink():
        return f"link {path.readlink()}"
    return f"{'x' if path.stat().st_mode & 0o100 else '-'} {files.sha256(path)}"
