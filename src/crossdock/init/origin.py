"""Where this crossdock was installed from. The bare name is not ours on PyPI."""

import importlib.metadata
import json
from pathlib import Path
from urllib.parse import urlsplit

import crossdock
from crossdock.support.errors import InputError


def own_requirement() -> str:
    """A requirement that installs this very crossdock, without any credentials."""
    record = next((d.read_text("direct_url.json") for d in _installations()), None)
    if not record:
        checkout = Path(crossdock.__file__).parents[2]
        if (checkout / "pyproject.toml").is_file():
            return f"crossdock @ {checkout.as_uri()}"
        raise InputError("cannot tell where crossdock came from; give --from a git or wheel URL")
    origin = json.loads(record)
    parts = urlsplit(origin["url"])
    if parts.scheme != "ssh":
        parts = parts._replace(netloc=parts.netloc.rpartition("@")[2])
    url = parts._replace(query="").geturl()
    if vcs := origin.get("vcs_info"):
        url = f"{vcs['vcs']}+{url}@{vcs['commit_id']}"
    elif sha256 := origin.get("archive_info", {}).get("hashes", {}).get("sha256"):
        url = f"{url}#sha256={sha256}"
    return f"crossdock @ {url}"


def _installations() -> list[importlib.metadata.Distribution]:
    return list(importlib.metadata.distributions(name="crossdock"))
