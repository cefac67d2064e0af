"""Whether a checkout holds all that its commit does. `git status` shows none of these gaps."""

import os
from collections.abc import Iterator
from pathlib import Path

from crossdock.source.git import Repository
from crossdock.support.errors import InputError

# By git's filter: how a file starts while its content is missing, and what fetches that.
_PLACEHOLDERS = {
    "lfs": (b"version https://git-lfs", "a Git LFS pointer; run `git lfs pull`"),
    "annex": (b"/annex/objects/", "a git-annex pointer; run `git annex get`"),
    "git-crypt": (b"\0GITCRYPT", "still encrypted; run `git-crypt unlock`"),
}


def require_complete(root: Path, out: Path) -> None:
    if not (repository := Repository.find(root)):
        return
    for each in (repository, *repository.submodules()):
        for path, cause in _gaps(each):
            if not path.is_relative_to(out):
                raise InputError(f"the checkout is incomplete: {path.relative_to(root)} is {cause}")


def _gaps(repository: Repository) -> Iterator[tuple[Path, str]]:
    for entry in repository.index():
        path = repository.root / entry.name
        if entry.is_submodule and not (path / ".git").exists():
            yield path, "a missing submodule; run `git submodule update --init --recursive`"
        elif entry.is_unwatched and not path.exists(follow_symlinks=False):
            yield path, "left out; run `git sparse-checkout disable`, or restore it"
        elif entry.is_link and path.is_symlink() and ".git/annex/" in str(path.readlink()):
            yield path, "a git-annex link; run `git annex unlock`"
        elif entry.is_link and not path.is_symlink() and _lacks_symlinks(repository):
            yield path, "a symlink stored as text; clone with `-c core.symlinks=true`"
    for name, (start, cause) in _PLACEHOLDERS.items():
        for file in repository.listed("--", f":(attr:filter={name})"):
            if (path := repository.root / file).is_file():
                with path.open("rb") as stream:
                    if stream.read(len(start)) == start:
                        yield path, cause


def _lacks_symlinks(repository: Repository) -> bool:
    """Windows seldom has them, but only runs what was built elsewhere."""
    return os.name != "nt" and repository.ask("config", "--bool", "core.symlinks") == "false"
