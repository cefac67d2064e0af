"""Where on GitHub the project lives."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Self
from urllib.parse import quote, urlsplit

from crossdock.source.git import Repository
from crossdock.support.errors import InputError

_PUBLIC_API = "https://api.github.com"


@dataclass(frozen=True)
class Hosting:
    name: str  # owner/repository
    api_url: str
    server_url: str

    @classmethod
    def find(cls, root: Path) -> Self | None:
        """From GitHub's environment variables, else from the `origin` remote."""
        api_url = _address("GITHUB_API_URL") or _PUBLIC_API
        name = os.environ.get("GITHUB_REPOSITORY", "").strip()
        if not name:
            repository = Repository.find(root)
            origin = repository.origin() if repository else None
            # Another forge's owner/name may be a stranger's on GitHub.
            if not origin or (api_url == _PUBLIC_API and not _is_public_github(origin[0])):
                return None
            name = origin[1]
        if not re.fullmatch(r"[\w-][\w.-]*/(?!\.+$)[\w.-]+", name, re.ASCII):
            raise InputError("GITHUB_REPOSITORY must have the form owner/name")
        server_url = api_url.removesuffix("/api/v3").replace("://api.", "://", 1)
        return cls(name, api_url, _address("GITHUB_SERVER_URL") or server_url)

    @property
    def url(self) -> str:
        return f"{self.server_url}/{self.name}"

    def downloads(self, tag: str) -> str:
        """What the address of each file of a release starts with."""
        return f"{self.url}/releases/download/{quote(tag)}/"

    def file_list(self, tag: str) -> str:
        """A page that links to every file of a release, and to no other. pip can read it."""
        return f"{self.url}/releases/expanded_assets/{quote(tag)}"


def _is_public_github(host: str) -> bool:
    return host.lower() in ("github.com", "www.github.com", "ssh.github.com")


def _address(variable: str) -> str | None:
    value = os.environ.get(variable, "").strip().rstrip("/")
    if not value:
        return None
    if not re.fullmatch(r"https?://[\w.:\[\]/-]+", value, re.ASCII) or not _has_host(value):
        raise InputError(f"{variable} must be a plain http(s) address, with no user or password")
    return value


def _has_host(url: str) -> bool:
    try:
        return bool(urlsplit(url).hostname)
    except ValueError:
        return False
