"""Whether a release is a pre-release, and whether it becomes GitHub's "latest"."""

from collections.abc import Iterable

from packaging.version import Version

from crossdock.publish.github_api import GitHubApi
from crossdock.source.identity import BUILD_TAG, VERSION_TAG


def is_prerelease(tag: str) -> bool:
    if VERSION_TAG.fullmatch(tag):
        return Version(tag).is_prerelease
    return not BUILD_TAG.fullmatch(tag)


def is_newest(api: GitHubApi, tag: str, commit: str, published: Iterable[str]) -> bool:
    """Tags of one kind compare by number. Across kinds, the history decides."""
    if is_prerelease(tag):
        return False
    latest = api.latest_tag()
    form = BUILD_TAG if BUILD_TAG.fullmatch(tag) else VERSION_TAG
    rivals = filter(form.fullmatch, [*published, latest or ""])
    if any(Version(rival[1:]) > Version(tag[1:]) for rival in rivals):
        return False
    if latest is None or form.fullmatch(latest):
        return True
    return api.compare(latest, commit) in ("ahead", "identical")
