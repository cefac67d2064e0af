"""Which release is the newest. GitHub lists them in no promised order, so the tags decide."""

from collections.abc import Iterable

from packaging.version import Version

from crossdock.publish.github_api import GitHubApi
from crossdock.source.identity import BUILD_TAG, VERSION_TAG


def is_prerelease(tag: str) -> bool:
    if VERSION_TAG.fullmatch(tag):
        return Version(tag).is_prerelease
    return not BUILD_TAG.fullmatch(tag)


def rank(tag: str) -> tuple[int, Version]:
    """Sorts other tags first, then builds, then versions, each by number."""
    for kind, form in enumerate((BUILD_TAG, VERSION_TAG), 1):
        if form.fullmatch(tag):
            return kind, Version(tag[1:])
    return 0, Version("0")


def is_newest(api: GitHubApi, tag: str, commit: str, published: Iterable[str]) -> bool:
    """Tags of one kind compare by number. Across kinds, the history decides."""
    if is_prerelease(tag):
        return False
    latest, (kind, number) = api.latest_tag(), rank(tag)
    if any(k == kind and n > number for k, n in map(rank, [*published, latest or ""])):
        return False
    return latest is None or rank(latest)[0] == kind or supersedes(api, tag, commit, latest)


def supersedes(api: GitHubApi, tag: str, commit: str, other: str) -> bool:
    """Between tags of two kinds, the later commit wins. On one commit, the version does."""
    position = api.compare(other, commit)
    if position == "diverged":
        return api.latest_tag() == tag
    return position == "ahead" or (position == "identical" and rank(tag) > rank(other))
