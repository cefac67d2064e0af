"""A GitHub release that is whole or invisible: a draft, then its files, then one switch."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from crossdock.publish import draft, latest
from crossdock.publish.destination import Delivery, Release
from crossdock.publish.draft import Draft
from crossdock.publish.github_api import (
    GitHubApi,
    RemoteRelease,
    find_hosting,
    find_token,
)
from crossdock.publish.github_files import RemoteFiles
from crossdock.publish.github_rules import Parcel
from crossdock.publish.network import RequestError
from crossdock.support import activity
from crossdock.support.errors import CrossdockError, InputError, listing

_TEXT_STAYS = "the text that was written on GitHub, in place of NOTES.md"


class GitHub:
    def __init__(self, root: Path, dry_run: bool) -> None:
        self._hosting, self._token = find_hosting(root), find_token()
        if not self._token and not dry_run:
            raise InputError(f"set GITHUB_TOKEN to a token that may write to {self._hosting.name}")

    def prepare(self, release: Release) -> Delivery:
        api = GitHubApi(self._hosting, self._token)
        delivery = _Delivery(api, release, Parcel.pack(release, self._hosting))
        if self._token:
            delivery.survey()
        else:
            activity.step("GITHUB_TOKEN is not set, so GitHub was not asked what it has")
        return delivery


class _Delivery:
    def __init__(self, api: GitHubApi, release: Release, parcel: Parcel) -> None:
        self._api, self._files, self._notes = api, RemoteFiles(api, parcel.files), parcel.notes
        self._hashes = {name: file.sha256 for name, file in parcel.files.items()}
        self._tag, self._commit = release.manifest.tag, release.commit
        self._needs_default_branch = release.manifest.tag_kind == "build"
        self._tag_exists = False
        self._published_tags: set[str] = set()
        self._remote: RemoteRelease | None = None
        self._twins: list[RemoteRelease] = []

    def survey(self) -> None:
        self._api.check_writable()
        self._check_commit()
        self._check_tag()
        self._remote = self._choose(self._namesakes())
        if self._remote:
            self._files.survey(self._remote)

    def describe(self) -> list[str]:
        steps = [] if self._remote else ["create a draft"]
        steps += [f"delete the empty second draft {twin.id}" for twin in self._twins]
        steps += self._files.describe()
        if self._remote and self._remote.draft and self._is_edited(self._remote):
            steps.append(f"publish, keeping {_TEXT_STAYS}")
        elif not self._remote or self._remote.draft:
            steps.append(f"publish, with {len(self._notes):,} characters of notes")
        heading = f"GitHub {self._api.name}, {self._tag}:"
        return [heading, *(f"  {step}" for step in steps or ["nothing to do"])]

    def stage(self) -> None:
        with _permissions_explained():
            if self._remote is None:
                activity.step(f"creating the draft {self._tag} in {self._api.name}")
                self._remote = self._api.create_draft(
                    self._fields() | {"body": draft.body(self._notes, self._hashes)},
                    landed=lambda: self._choose(self._namesakes()),
                )
            elif self._remote.draft:
                self._remote = self._record_files(self._remote)
            if self._remote.draft:
                self._files.fill(self._remote)

    def publish(self) -> str:
        remote = self._remote
        assert remote
        if not remote.draft:
            with _permissions_explained():
                changed = self._files.fill(remote)
            self._delete_twins()
            news = "now has its missing files" if changed else "was already published"
            return f"{self._tag} {news}: {remote.html_url}"
        # The index may have taken long, and a list can be slow to show a new draft.
        self._check_tag()
        others = [found for found in self._namesakes() if found.id != remote.id]
        if self._choose([remote, *others]) is not remote:
            raise CrossdockError(f"another run is publishing {self._tag}; let it end, then retry")
        self._delete_twins()
        self._files.check_whole(remote)
        with _permissions_explained():
            done = self._api.edit(
                "publish the draft",
                remote,
                lambda: self._final_fields(self._api.reread(remote)),
                landed=lambda: self._api.if_public(remote),
            )
        if done.draft or done.tag_name != self._tag:
            raise CrossdockError(f"GitHub did not publish {done.html_url} as {self._tag}")
        kept = f"\nIt keeps {_TEXT_STAYS}." * self._is_edited(done)
        return f"published {self._tag}: {done.html_url}{kept}"

    def _is_edited(self, remote: RemoteRelease) -> bool:
        return Draft.read(remote.body).has_a_persons_text(self._notes)

    def _record_files(self, remote: RemoteRelease) -> RemoteRelease:
        """Note this build's files in an earlier run's draft, so that a later run knows them."""
        current = self._api.reread(remote)
        marks = Draft.read(current.body).marks
        body = draft.body(self._notes, self._hashes, marks)
        if not current.draft or self._is_edited(current) or Draft.read(body).marks == marks:
            return remote
        fields = self._fields(current) | {"body": body}
        return self._api.edit("update the draft", remote, lambda: fields, landed=lambda: None)

    def _check_commit(self) -> None:
        branch = self._api.default_branch
        position = self._api.compare(branch, self._commit)
        if position is None:
            raise InputError(f"{self._api.name} lacks the commit {self._commit[:7]}; push it first")
        if self._needs_default_branch and position not in ("behind", "identical"):
            raise InputError(
                f"{self._tag} is not on {branch}, the default branch of {self._api.name}; "
                "push it there first"
            )

    def _check_tag(self) -> None:
        tagged = self._api.tag_commit(self._tag)
        if tagged not in (None, self._commit):
            raise InputError(
                f"on GitHub, the tag {self._tag} names {str(tagged)[:7]}, "
                f"but this release was built from {self._commit[:7]}"
            )
        self._tag_exists = tagged is not None

    def _namesakes(self) -> list[RemoteRelease]:
        """GitHub finds a draft only by listing, and lets several share a tag."""

        def keep(found: RemoteRelease) -> RemoteRelease | None:
            if not found.draft and not found.prerelease:
                self._published_tags.add(found.tag_name)
            # An edit that leaves the tag out can take it off a draft.
            untagged = found.draft and found.tag_name.startswith("untagged-")
            return found if self._tag == (found.name if untagged else found.tag_name) else None

        return list({found.id: found for found in self._api.releases(keep) if found}.values())

    def _choose(self, namesakes: list[RemoteRelease]) -> RemoteRelease | None:
        """The one to work on. A create whose answer was lost can have left an empty twin."""
        if not namesakes:
            return None

        def is_blank(found: RemoteRelease) -> bool:
            if found.assets or found.id == getattr(self._remote, "id", None):
                return False
            is_ours = found.body and found.name == self._tag and not self._is_edited(found)
            return found.draft and bool(is_ours)

        chosen, *rest = sorted(namesakes, key=lambda found: (found.draft, is_blank(found)))
        self._twins = list(filter(is_blank, rest))
        if chosen.draft and len(self._twins) < len(rest):
            heading = f"several drafts have the tag {self._tag}; delete all but one"
            raise CrossdockError(listing(heading, [found.html_url for found in namesakes]))
        return chosen

    def _delete_twins(self) -> None:
        for twin in self._twins:
            self._api.delete(twin)

    def _fields(self, current: RemoteRelease | None = None) -> dict[str, Any]:
        """A title, or a tick for pre-release, that a person gave to `current` stays."""
        fields = {
            "tag_name": self._tag,
            "name": (current and current.name) or self._tag,
            "prerelease": bool(current and current.prerelease) or latest.is_prerelease(self._tag),
        }
        # Naming a commit that changes a workflow takes a permission that CI's token never has.
        return fields if self._tag_exists else fields | {"target_commitish": self._commit}

    def _final_fields(self, current: RemoteRelease) -> dict[str, Any]:
        newest = not current.prerelease and latest.is_newest(
            self._api, self._tag, self._commit, self._published_tags
        )
        return self._fields(current) | {
            "body": Draft.read(current.body).text if self._is_edited(current) else self._notes,
            "draft": False,
            "make_latest": "true" if newest else "false",
        }


@contextmanager
def _permissions_explained() -> Iterator[None]:
    try:
        yield
    except RequestError as error:
        if error.status not in (403, 404) or error.may_pass:
            raise
        raise CrossdockError(
            f"{error}; GITHUB_TOKEN needs contents: write, and for a commit that changes "
            ".github/workflows, push the tag first or use a token that may edit workflows"
        ) from None
