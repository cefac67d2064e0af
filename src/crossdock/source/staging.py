"""Copies of the source, kept in step by content so that Ninja rebuilds exactly what changed."""

import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path

from crossdock.source.git import Repository
from crossdock.source.identity import is_by_product
from crossdock.support import files, process
from crossdock.support.errors import InputError

# Each file's path from the root, and a mark that changes whenever the file does.
Listing = dict[str, str]


def source_files(root: Path, out: Path) -> list[str]:
    """What a build may see: everything that git does not ignore."""
    if repository := Repository.find(root):
        tracked = set(_listed(repository, "--cached", "--recurse-submodules"))
        untracked = set(_listed(repository, "--others", "--exclude-standard"))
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


def _listed(repository: Repository, *options: str) -> Iterator[str]:
    return filter(None, repository.git("ls-files", "-z", *options).split("\0"))


def _unignored(root: Path) -> Iterator[str]:
    with files.scratch_folder() as empty:
        process.query(["git", "init", "--quiet", "--bare", empty])
        git = ["git", f"--git-dir={empty}", f"--work-tree={root}"]
        names = process.query([*git, "ls-files", "-z", "--others", "--exclude-standard"], cwd=root)
    return filter(None, names.split("\0"))


def snapshot(root: Path, out: Path, copy: Path) -> Listing:
    """Freeze the project in `copy`, so that an edit during a release cannot reach half its rows."""
    try:
        listing = {name: _mark(root / name) for name in source_files(root, out)}
        sync(root, listing, copy)
    except PermissionError as error:
        raise InputError(f"cannot read {error.filename}; fix its mode or git-ignore it") from None
    return listing


def sync(root: Path, listing: Listing, copy: Path, rewritten: Mapping[str, str] = {}) -> None:
    """Make `copy` hold exactly `listing`, with `rewritten` files given other text.

    A file that changed gets the current time: with an older one, Ninja would see no work.
    """
    wanted = listing.keys() | rewritten.keys()
    present = _remove_all_but(wanted, copy)
    for folder in {name.rpartition("/")[0] for name in wanted - present}:
        (copy / folder).mkdir(parents=True, exist_ok=True)
    for name in wanted:
        target = copy / name
        if name in rewritten:
            if not target.is_file() or target.read_bytes() != rewritten[name].encode():
                files.write_atomically(target, rewritten[name])
        elif name not in present:
            _copy(root / name, target, listing[name])
        elif _mark(target) != listing[name]:
            target.unlink()
            _copy(root / name, target, listing[name])


def _remove_all_but(wanted: set[str], copy: Path) -> set[str]:
    """Gives those of `wanted` that are there."""
    present = set()
    for path in reversed(files.walk(copy)):
        if path.is_dir() and not path.is_symlink():
            if not any(path.iterdir()):
                path.rmdir()
        elif (name := path.relative_to(copy).as_posix()) in wanted:
            present.add(name)
        else:
            path.unlink()
    return present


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
