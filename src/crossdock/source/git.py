"""Questions to git about the project's checkout."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

from crossdock.support import environment, process
from crossdock.support.errors import CommandError, InputError

_REMOTE = re.compile(
    r"(?:[\w+]+://)?(?:[^/]*@)?(?P<host>[\w.-]+\.[\w-]+)(?::\d+)?[:/]"
    r"(?P<name>[\w.-]+/[\w.-]+?)(?:\.git)?/?"
)


class Entry(NamedTuple):
    """A line of git's index."""

    flag: str
    mode: str
    object: str
    name: str

    @property
    def is_submodule(self) -> bool:
        return self.mode == "160000"

    @property
    def is_link(self) -> bool:
        return self.mode == "120000"

    @property
    def is_unwatched(self) -> bool:
        """By `assume-unchanged`, or by `skip-worktree` as in a sparse checkout."""
        return self.flag.islower() or self.flag == "S"


@dataclass(frozen=True)
class Repository:
    root: Path  # the project's folder, which may lie below git's top level

    @classmethod
    def find(cls, root: Path) -> Self | None:
        """The history of `root`, or None if no commit holds any of it."""
        if not any((folder / ".git").exists() for folder in (root, *root.parents)):
            return None
        repository = cls(root)
        if not (has_history := repository.ask("ls-tree", "HEAD")):
            try:
                repository.git("rev-parse", "--git-dir")
                has_history = repository.resolve("HEAD") and repository.git("ls-tree", "HEAD")
            except CommandError as error:
                raise InputError(f"git cannot read {root}: {error}") from error
        # An unpacked sdist can carry a stray .git, which is not the history of its files.
        is_sdist = (root / "PKG-INFO").is_file() and not repository.git("ls-files", "PKG-INFO")
        return repository if has_history and not is_sdist else None

    def git(self, *arguments: str) -> str:
        command = ["git", "--no-optional-locks", *arguments]
        return process.query(command, cwd=self.root, inherit=environment.GIT).removesuffix("\n")

    def ask(self, *arguments: str) -> str | None:
        """The answer to a question that git answers with an exit status when it is "no"."""
        try:
            return self.git(*arguments)
        except CommandError:
            return None

    def listed(self, *options: str) -> list[str]:
        return self.git("ls-files", "-z", *options).split("\0")[:-1]

    def index(self) -> list[Entry]:
        lines = (re.split(r"[ \t]", line, maxsplit=4) for line in self.listed("--stage", "-v"))
        return [Entry(flag, mode, target, name) for flag, mode, target, _, name in lines]

    def submodules(self) -> Iterator[Repository]:
        """Those that are checked out, and theirs in turn."""
        for entry in self.index():
            if entry.is_submodule and (self.root / entry.name / ".git").exists():
                yield (inner := Repository(self.root / entry.name))
                yield from inner.submodules()

    def resolve(self, ref: str) -> str | None:
        return self.ask("rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")

    def branch(self) -> str | None:
        ref = self.ask("symbolic-ref", "--quiet", "HEAD")
        return ref and ref.removeprefix("refs/heads/")

    def tags_at_head(self) -> list[str]:
        return self.git("tag", "--points-at", "HEAD", "--no-column").splitlines()

    def is_shallow(self) -> bool:
        return self.git("rev-parse", "--is-shallow-repository") == "true"

    def commit_count(self) -> int:
        return int(self.git("rev-list", "--count", "HEAD", "--"))

    def commit_time(self) -> int:
        return int(self.git("log", "-1", "--no-show-signature", "--format=%ct"))

    def main_branch(self) -> str:
        """`main` or `master` if there is one, else the branch that `origin` calls its default."""
        for name in ("main", "master"):
            if self.branch_tips(name):
                return name
        default = self.ask("symbolic-ref", "--quiet", "refs/remotes/origin/HEAD")
        return default.removeprefix("refs/remotes/origin/") if default else "main"

    def branch_tips(self, name: str) -> list[str]:
        refs = (f"refs/heads/{name}", f"refs/remotes/origin/{name}")
        return [tip for ref in refs if (tip := self.resolve(ref))]

    def was_tip_of(self, branch: str, commit: str) -> bool:
        """Whether `commit` is on the branch's own line. Merged-in commits repeat its counts."""
        return any(
            commit in self.git("rev-list", "--first-parent", tip, "--").split()
            for tip in self.branch_tips(branch)
        )

    def changes(self) -> list[tuple[str, Path]]:
        """Each uncommitted change, as git's status code and the file."""
        top = Path(self.git("rev-parse", "--show-toplevel"))
        everything = ("--untracked-files=all", "--ignore-submodules=none")
        status = self.git("status", "--porcelain", "-z", *everything, "--no-renames", "--", ".")
        found = [(entry[:2], top / entry[3:]) for entry in status.split("\0") if entry]
        for entry in self.index():
            if entry.is_unwatched and not entry.is_link and (self.root / entry.name).is_file():
                is_same = self.git("hash-object", "--", entry.name) == entry.object
                found += [(" M", self.root / entry.name)] * (not is_same)
        return found

    def origin(self) -> tuple[str, str] | None:
        """The host and `owner/name` of the `origin` remote, without its credentials."""
        match = _REMOTE.fullmatch(self.ask("remote", "get-url", "origin") or "")
        return (match["host"], match["name"]) if match else None
