"""The repository's GitHub Pages site, and whether crossdock made it.

A deployment replaces a whole site, and a site cannot be listed. So both its front page and the
record of who deployed it last must say that it is crossdock's.
"""

import re
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import requests

from crossdock.publish import network
from crossdock.publish.github_api import GitHubApi, find_hosting, find_token
from crossdock.render import page, workflow
from crossdock.source.git import Repository
from crossdock.source.identity import BUILD_TAG, VERSION_TAG


class PagesSite:
    def __init__(self, api: GitHubApi, root: Path) -> None:
        self._api, self._repository = api, Repository(root)

    @classmethod
    def find(cls, root: Path) -> Self:
        return cls(GitHubApi(find_hosting(root), find_token()), root)

    @cached_property
    def _settings(self) -> dict[str, Any]:
        return self._api.get("read the settings of Pages", "pages") or {}

    @property
    def url(self) -> str:
        return f"{self._settings['html_url'].rstrip('/')}/"

    @property
    def is_public(self) -> bool:
        return bool(self._settings.get("public", True))

    def obstacle(self) -> str | None:
        """Why crossdock must not deploy, if there is a reason."""
        if not self._settings:
            return 'Pages is off; to get a site, set its source to "GitHub Actions"'
        if self._settings.get("build_type") != "workflow":
            return f"{self.url} is published from a branch, so crossdock leaves it alone"
        return (
            None if self._is_ours() else f"crossdock did not make {self.url}, and leaves it alone"
        )

    def read(self, name: str) -> bytes | None:
        """A file as visitors get it. The site may be on any domain, so no token is sent."""

        def fetch() -> bytes | None:
            response = requests.get(self.url + name, timeout=network.TIMEOUTS)
            return response.content if network.found(response) else None

        return network.Patience([])(f"read {self.url}{name}", fetch)

    def _is_ours(self) -> bool:
        last = self._last_deployment()
        if last and not self._is_by_our_workflow(*last):
            return False
        if not self.is_public:
            return True
        front = self.read("")
        # crossdock's site always has a front page. Another may have only /latest/.
        return last is None if front is None else page.MARK in front

    def _last_deployment(self) -> tuple[dict[str, Any], str] | None:
        """The newest that succeeded, and the address of its log."""
        what = "list the deployments"
        deployments = self._api.items(what, "deployments?environment=github-pages", dict)
        for deployment in sorted(deployments, key=lambda found: found["id"], reverse=True):
            statuses = self._api.items(what, f"deployments/{deployment['id']}/statuses", dict)
            # With no record of how it went, it may be what the site serves.
            for status in statuses or [{"state": "success"}]:
                if status["state"] in ("success", "inactive"):
                    return deployment, status.get("log_url") or ""
        return None

    def _is_by_our_workflow(self, deployment: dict[str, Any], log_url: str) -> bool:
        tag = deployment["ref"].removeprefix("refs/tags/")
        if not (BUILD_TAG.fullmatch(tag) or VERSION_TAG.fullmatch(tag)):
            return False
        # A docs workflow may run on tags too. An old run, or a rewritten commit, may be gone.
        number = re.search(r"/actions/runs/(\d+)", log_url)
        run = self._api.get("read a workflow run", f"actions/runs/{number[1]}") if number else None
        if run and run["path"].partition("@")[0] != workflow.PATH:
            return False
        if not (commit := self._repository.resolve(deployment["sha"])):
            return True
        text = self._repository.ask("show", f"{commit}:{workflow.PATH}") or ""
        return text.startswith(workflow.MARK)
