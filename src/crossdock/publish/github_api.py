"""The calls to GitHub, through github3.py. Each is retried, or is told how to look first."""

import mimetypes
import os
import re
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import quote

import github3
import requests
from github3.repos.release import Release
from github3.structs import GitHubIterator
from pydantic import BaseModel, ValidationError

from crossdock.publish import network
from crossdock.source.hosting import Hosting
from crossdock.support.errors import CrossdockError, InputError

# Later versions drop keys that github3.py requires.
_API_VERSION = "2022-11-28"


class RemoteAsset(BaseModel, frozen=True):
    name: str
    size: int
    state: str
    digest: str | None = None
    url: str
    browser_download_url: str

    @property
    def is_stub(self) -> bool:
        """What a broken upload leaves behind."""
        return self.state != "uploaded"


class RemoteRelease(BaseModel, frozen=True):
    id: int
    tag_name: str
    name: str | None
    body: str | None = None
    draft: bool
    prerelease: bool
    immutable: bool = False
    assets: tuple[RemoteAsset, ...]
    url: str
    html_url: str


def find_hosting(root: Path) -> Hosting:
    if hosting := Hosting.find(root):
        return hosting
    raise InputError(
        "the remote 'origin' is not on GitHub; set GITHUB_REPOSITORY to owner/name "
        "(and GITHUB_API_URL for GitHub Enterprise)"
    )


def find_token() -> str | None:
    token = os.environ.get("GITHUB_TOKEN", "").strip()
    if not re.fullmatch(r"[!-~]*", token):
        raise InputError("GITHUB_TOKEN holds a space or another character that no token has")
    return token or None


class GitHubApi:
    def __init__(self, hosting: Hosting, token: str | None) -> None:
        self.name = hosting.name
        self._token = token or ""
        self._session = github3.session.GitHubSession(*network.TIMEOUTS)
        self._session.base_url = hosting.api_url
        self._session.headers["X-GitHub-Api-Version"] = _API_VERSION
        self._session.headers["Accept"] = "application/vnd.github+json"
        self._session.token_auth(token)
        self._patiently = network.Patience([token])
        self._hashes: dict[str, str] = {}

    @cached_property
    def _repository(self) -> Any:
        client = github3.GitHub(session=self._session)
        try:
            return self._call(f"read {self.name}", lambda: client.repository(*self.name.split("/")))
        except network.RequestError as error:
            if error.status in (401, 404):
                raise InputError(f"{error}; check the repository's name and GITHUB_TOKEN") from None
            raise

    @property
    def default_branch(self) -> str:
        return str(self._repository.default_branch)

    def check_writable(self) -> None:
        data = self._repository.as_dict()
        if data["archived"]:
            raise InputError(f"{self.name} is archived, so it takes no release")
        # An app's token, such as a workflow's, is shown no permissions, whatever it may do.
        if not data.get("permissions", {}).get("push", True) and not self._token.startswith("ghs_"):
            raise InputError(f"GITHUB_TOKEN may not write to {self.name}; it needs contents: write")

    def tag_commit(self, tag: str) -> str | None:
        found = self.get(f"read the tag {tag}", f"git/ref/tags/{quote(tag)}")
        while found and found["object"]["type"] == "tag":
            found = self.get(f"read the tag {tag}", f"git/tags/{found['object']['sha']}")
        return str(found["object"]["sha"]) if found else None

    def compare(self, base: str, head: str) -> str | None:
        """Whether `head` is ahead, behind, identical or diverged. None if GitHub lacks one."""
        found = self.get("compare commits", f"compare/{quote(base)}...{quote(head)}?per_page=1")
        return str(found["status"]) if found else None

    def releases[T](self, keep: Callable[[RemoteRelease], T]) -> list[T]:
        """What `keep` takes from each release, drafts too, in no order. There may be thousands."""
        return self.items("list the releases", "releases", lambda x: keep(RemoteRelease(**x)))

    def reread(self, release: RemoteRelease) -> RemoteRelease:
        return RemoteRelease(**self._current(release))

    def if_public(self, release: RemoteRelease) -> RemoteRelease | None:
        found = self.reread(release)
        return None if found.draft else found

    def latest_tag(self) -> str | None:
        found = self.get("read the latest release", "releases/latest")
        return str(found["tag_name"]) if found else None

    def assets(self, release: RemoteRelease) -> list[RemoteAsset]:
        return self._list("list the files", f"{release.url}/assets", RemoteAsset.model_validate)

    def sha256(self, asset: RemoteAsset) -> str:
        if asset.digest and asset.digest.startswith("sha256:"):
            return asset.digest.removeprefix("sha256:")
        if asset.url not in self._hashes:
            self._hashes[asset.url] = self._download(asset, network.sha256_of)
        return self._hashes[asset.url]

    def content(self, asset: RemoteAsset) -> bytes:
        return self._download(asset, lambda response: network.checked(response).content)

    def delete(self, thing: RemoteAsset | RemoteRelease) -> None:
        self._call(f"delete {thing.name}", lambda: network.found(self._session.delete(thing.url)))

    def create_draft(
        self, fields: dict[str, Any], landed: Callable[[], RemoteRelease | None]
    ) -> RemoteRelease:
        def create() -> RemoteRelease:
            return RemoteRelease(**self._repository.create_release(**fields, draft=True).as_dict())

        return self._write("create the draft", create, landed)

    def edit(
        self,
        what: str,
        release: RemoteRelease,
        fields: Callable[[], dict[str, Any]],
        landed: Callable[[], RemoteRelease | None],
    ) -> RemoteRelease:
        # github3.py's own edit() cannot say make_latest, and keeps quiet about a 404.
        def patch() -> RemoteRelease:
            return RemoteRelease(
                **network.checked(self._session.patch(release.url, json=fields())).json()
            )

        return self._write(what, patch, landed)

    def uploader(
        self, release: RemoteRelease
    ) -> Callable[[Path, Callable[[], RemoteAsset | None]], RemoteAsset]:
        data = self._current(release)
        # github3.py fails on a release whose author's account is gone.
        data |= {"author": self._repository.as_dict()["owner"], "assets": []}
        target = self._call("read the release", lambda: Release(data, self._session))

        def send(path: Path) -> RemoteAsset:
            kind, encoding = mimetypes.guess_type(path.name)
            kind = f"application/{encoding}" if encoding else kind or "application/octet-stream"
            # Opened for each try: a file that was read before would go out empty.
            with path.open("rb") as stream:
                try:
                    return RemoteAsset(**target.upload_asset(kind, path.name, stream).as_dict())
                except github3.exceptions.UnprocessableEntity as error:
                    if "already_exists" in error.response.text:
                        raise network.Unsettled(response=error.response) from None
                    raise

        return lambda path, landed: self._write(f"upload {path.name}", lambda: send(path), landed)

    def _current(self, release: RemoteRelease) -> dict[str, Any]:
        if found := self.get("read the release", f"releases/{release.id}"):
            return found
        raise CrossdockError("the release was deleted meanwhile; run the same command again")

    def get(self, what: str, path: str) -> dict[str, Any] | None:
        def fetch() -> dict[str, Any] | None:
            response = self._session.get(f"{self._repository.url}/{path}")
            return dict(response.json()) if network.found(response) else None

        return self._call(what, fetch)

    def items[T](self, what: str, path: str, read: Callable[[Any], T]) -> list[T]:
        return self._list(what, f"{self._repository.url}/{path}", read)

    def send(
        self, what: str, method: str, path: str, fields: dict[str, Any], secret: str | None = None
    ) -> dict[str, Any]:
        """A write that is safe to repeat. `secret` is among the fields."""

        def write() -> dict[str, Any]:
            url = f"{self._repository.url}/{path}"
            return dict(network.checked(self._session.request(method, url, json=fields)).json())

        return network.Patience([self._token, secret])(what, lambda: _as_requests(what, write))

    def _list[T](self, what: str, url: str, read: Callable[[Any], T]) -> list[T]:
        return self._call(what, lambda: [*map(read, GitHubIterator(-1, url, dict, self._session))])

    def _download[T](self, asset: RemoteAsset, read: Callable[[requests.Response], T]) -> T:
        headers = {"Accept": "application/octet-stream"}
        return self._call(
            f"download {asset.name}",
            lambda: read(self._session.get(asset.url, headers=headers, stream=True)),
        )

    def _write[T](self, what: str, write: Callable[[], T], landed: Callable[[], T | None]) -> T:
        return self._patiently.write(what, lambda: _as_requests(what, write), landed)

    def _call[T](self, what: str, attempt: Callable[[], T]) -> T:
        return self._patiently(what, lambda: _as_requests(what, attempt))


def _as_requests[T](what: str, attempt: Callable[[], T]) -> T:
    """github3.py raises its own errors in some places and those of requests in others."""
    try:
        return attempt()
    except github3.exceptions.TransportError as error:
        raise error.exception from None
    except (github3.exceptions.GitHubError, ValidationError, requests.JSONDecodeError) as error:
        response = getattr(error, "response", None)
        if response is not None and not response.ok:
            raise requests.HTTPError(response=response) from None
        raise CrossdockError(
            f"cannot {what}: the reply is not GitHub's; check GITHUB_API_URL"
        ) from None
