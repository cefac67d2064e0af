"""Which release a checkout is: its tag, and the package version that goes with it."""

import re
from dataclasses import dataclass
from pathlib import Path

from packaging.version import Version

from crossdock.manifest import TagKind
from crossdock.source.git import Repository
from crossdock.source.project import sdist_version
from crossdock.support.errors import InputError

BUILD_TAG = re.compile(r"b(?P<count>[1-9][0-9]{0,8})")
# A public version in any spelling that PEP 440 takes, which covers semver's v1.3.0-rc.1.
VERSION_TAG = re.compile(
    r"v(?P<version>[0-9]+(\.[0-9]+)*(?i:([-_.]?(a|b|c|rc|alpha|beta|pre|preview)[-_.]?[0-9]*)?"
    r"([-_.]?post[-_.]?[0-9]*)?([-_.]?dev[-_.]?[0-9]*)?))"
)
BRANCH_TAG = re.compile(r"\w[\w.-]*-b(?P<count>[1-9][0-9]{0,8})-(?P<hash>[0-9a-f]{7})", re.ASCII)
# 1980-01-01, the earliest time that a zip file can hold.
_NO_COMMIT_TIME = 315532800


@dataclass(frozen=True)
class Identity:
    clean_tag: str
    commit: str | None = None
    dirty: bool = False
    time: int = _NO_COMMIT_TIME

    @property
    def tag(self) -> str:
        return f"{self.clean_tag}-dirty" if self.dirty else self.clean_tag

    @property
    def kind(self) -> TagKind:
        if BUILD_TAG.fullmatch(self.clean_tag):
            return "build"
        return "version" if VERSION_TAG.fullmatch(self.clean_tag) else "branch"

    def package_version(self, committed: Version) -> str:
        """0.1.42 for b42. Anything but a clean main build gets a local part of its own."""
        local = []
        if match := VERSION_TAG.fullmatch(self.clean_tag):
            public = str(Version(match["version"]))
        else:
            match = BUILD_TAG.fullmatch(self.clean_tag) or BRANCH_TAG.fullmatch(self.clean_tag)
            assert match
            public = f"{committed.major}.{committed.minor}.{match['count']}"
            local = [f"g{match['hash']}"] if self.kind == "branch" else []
        if self.dirty and self.commit:
            local = [f"g{self.commit[:7]}", "dirty"]
        return f"{public}+{'.'.join(local)}" if local else public


def identify(root: Path, out: Path, main_branch: str | None, tag: str | None) -> Identity:
    repository = Repository.find(root)
    if repository is None:
        return _without_history(root, tag)
    if repository.is_shallow():
        raise InputError(
            "this is a shallow clone, so its commit count, and with it the tag, would be wrong; "
            "run `git fetch --unshallow` (in GitHub Actions, check out with fetch-depth: 0)"
        )
    commit = repository.git("rev-parse", "HEAD")
    dirty = any(
        status != "??" or not is_by_product(path, out) for status, path in repository.changes()
    )
    main_branch = main_branch or repository.main_branch()
    asked = tag.removesuffix("-dirty") if tag and dirty else tag
    clean_tag = _tag_of(repository, commit, main_branch, asked)
    return Identity(clean_tag, commit, dirty, max(repository.commit_time(), _NO_COMMIT_TIME))


def is_by_product(path: Path, out: Path) -> bool:
    """Whether running crossdock or nox leaves this untracked file behind."""
    return path.is_relative_to(out) or bool({"__pycache__", ".nox"} & set(path.parts))


def _without_history(root: Path, tag: str | None) -> Identity:
    if tag is None and VERSION_TAG.fullmatch(own := f"v{sdist_version(root)}"):
        return Identity(own)
    if tag is None:
        raise InputError(f"{root} has no git history to take a tag from; give one, as in --tag b1")
    if not any(form.fullmatch(tag) for form in (BUILD_TAG, VERSION_TAG, BRANCH_TAG)):
        raise InputError(f"--tag {tag} is not a release tag; use b42, v1.2.3 or NAME-b42-1a2b3c4")
    return Identity(tag)


def _tag_of(repository: Repository, commit: str, main_branch: str, asked: str | None) -> str:
    build_tag = f"b{repository.commit_count()}"
    branch, tags = repository.branch(), repository.tags_at_head()
    version_tags = sorted(filter(VERSION_TAG.fullmatch, tags), key=Version)
    if repository.branch_tips(main_branch):
        on_main = branch == main_branch or repository.was_tip_of(main_branch, commit)
    else:
        on_main = build_tag in tags
    slug = re.sub(r"[^\w.-]+", "-", branch or "detached", flags=re.ASCII).strip(".-")[:80]
    ending = f"-{build_tag}-{commit[:7]}"

    # What the commit is tagged as comes first, so that it does not matter how it was checked out.
    own = [name for name in tags if BRANCH_TAG.fullmatch(name) and name.endswith(ending)]
    if version_tags:
        natural = version_tags[-1]
    elif on_main and (branch in (None, main_branch) or build_tag in tags):
        natural = build_tag
    else:
        natural = min(own, default=f"{slug or 'branch'}{ending}")
    if asked is None or asked == natural or asked in version_tags:
        return asked or natural
    if asked.endswith(ending) and BRANCH_TAG.fullmatch(asked):
        return asked
    if repository.resolve(f"refs/tags/{asked}") not in (None, commit):
        raise InputError(f"--tag {asked} names another commit; check that tag out, or drop --tag")
    if on_main and (asked == build_tag or VERSION_TAG.fullmatch(asked)):
        return asked
    if re.match(r"v[0-9]", asked) and not VERSION_TAG.fullmatch(asked):
        raise InputError(f"--tag {asked} is not a version; write one such as v1.2.3 or v1.3.0-rc1")
    where = "" if on_main else f" and is not on {main_branch}"
    raise InputError(f"--tag {asked} contradicts the commit, which is {natural}{where}; drop --tag")
