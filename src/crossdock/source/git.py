"""Questions to git about the project's checkout."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from crossdock.support import process
from crossdock.support.errors import CommandError, InputError

_REMOTE = re.compile(
    r"(?:[\w+]+://)?(?:[^/]*@)?(?P<host>[\w.-]+\.[\w-]+)(?::\d+)?[:/]"
    r"(?P<name>[\w.-]+/[\w.-]+?)(?:\.git)?/?"
)


@dataclass(frozen=True)
class Repository:
    root: Path  # the project's folder, which may lie below git's top level

    @classmethod
    def find(cls, root: Path) -> Self | None:
        """The history of `root`, or None if no commit holds any of it."""
        if not any((folder / ".git").exists() for folder in (root, *root.parents)):
            return None
        repository = cls(root)
        try:
            repository.git("rev-parse", "--git-dir")
        except CommandError as error:
            raise InputError(f"git cannot read {root}: {error}") from error
        has_history = repository.resolve("HEAD") and repository.git("ls-tree", "HEAD")
        # An unpacked sdist can carry a stray .git, which is not the history of its files.
        is_sdist = (root / "PKG-INFO").is_file() and not repository.git("ls-files", "PKG-INFO")
        return repository if has_history and not is_sdist else None

    def git(self, *arguments: str) -> str:
        command = ["git", "--no-optional-locks", *arguments]
        return process.query(command, cwd=self.root).removesuffix("\n")

    def ask(self, *arguments: str) -> str | None:
        """The answer to a question that git answers with an exit status when it is "no"."""
        try:
            return self.git(*arguments)
        except CommandError:
            return None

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
        status = self.git(
            "status", "--porcelain", "-z", "--untracked-files=all", "--no-renames", "--", "."
        )
        return [(entry[:2], top / entry[3:]) for entry in status.split("\0") if entry]

    def origin(self) -> tuple[str, str] | None:
        """The host and `owner/name` of the `origin` remote, without its credentials."""
        match = _REMOTE.fullmatch(self.ask("remote", "get-url", "origin") or "")
        return (match["host"], match["name"]) if match else None
