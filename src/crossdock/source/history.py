"""What happened between the previous release and a commit."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from packaging.version import Version

from crossdock.source.git import Repository
from crossdock.source.identity import BUILD_TAG, VERSION_TAG

_SQUASHED = re.compile(r" ?\(#(?P<number>[0-9]{1,9})\)$")
_MERGED = re.compile(r"Merge pull request #(?P<number>[0-9]{1,9}) ")
_LOG = ("log", "--no-show-signature", "--encoding=UTF-8")


@dataclass(frozen=True)
class Change:
    subject: str
    pull_request: str | None


@dataclass(frozen=True)
class History:
    message: str = ""
    previous_tag: str | None = None
    changes: tuple[Change, ...] = ()  # newest first

    @classmethod
    def read(cls, root: Path, commit: str | None, tag: str) -> Self:
        repository = Repository.find(root)
        if repository is None or commit is None or not (commit := repository.resolve(commit)):
            return cls()
        previous = _previous_tag(repository, commit, tag)
        span = f"refs/tags/{previous}..{commit}" if previous else commit
        log = repository.git(*_LOG, "-z", "--format=%H %P%n%s", span, "--")
        message = repository.git(*_LOG, "-1", "--format=%B", commit, "--")
        return cls(message.strip(), previous, _changes(log, commit))


def _previous_tag(repository: Repository, commit: str, tag: str) -> str | None:
    """For a version, the version before it. Otherwise the nearest release of either kind."""
    earlier = repository.git(
        "tag", "--no-column", "--merged", commit, "--no-contains", commit
    ).splitlines()
    build = max(filter(BUILD_TAG.fullmatch, earlier), key=lambda name: int(name[1:]), default=None)
    versions = sorted(filter(VERSION_TAG.fullmatch, earlier), key=Version)
    if VERSION_TAG.fullmatch(tag) and versions:
        finals = [name for name in versions if not Version(name).is_prerelease]
        return (versions if Version(tag).is_prerelease else finals or versions)[-1]
    return min(
        filter(None, [build, *versions[-1:]]),
        key=lambda name: int(repository.git("rev-list", "--count", f"refs/tags/{name}..{commit}")),
        default=None,
    )


def _changes(log: str, head: str) -> tuple[Change, ...]:
    parents, subjects = {}, {}
    for entry in filter(None, log.split("\0")):
        hashes, _, subject = entry.partition("\n")
        commit, *rest = hashes.split()
        parents[commit], subjects[commit] = rest, subject
    merged_by = _merging_requests(head, parents, subjects)
    return tuple(
        Change(subject[: squashed.start()], squashed["number"])
        if (squashed := _SQUASHED.search(subject))
        else Change(subject, merged_by.get(commit))
        for commit, subject in subjects.items()
        if len(parents[commit]) < 2
    )


def _merging_requests(
    head: str, parents: dict[str, list[str]], subjects: dict[str, str]
) -> dict[str, str | None]:
    """The pull request whose merge commit brought each commit in."""
    line = []
    while head in parents:
        line.append(head)
        head = next(iter(parents[head]), "")
    requests: dict[str, str | None] = {}
    for merge in reversed(line):
        match = _MERGED.match(subjects[merge])
        waiting = [merge]
        while waiting:
            if (commit := waiting.pop()) in parents and commit not in requests:
                requests[commit] = match["number"] if match else None
                waiting += parents[commit]
    return requests
