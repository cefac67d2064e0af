"""The user's index settings for uv, with the passwords moved out of the environment.

uv hands its own environment to the build of any sdist that it installs.
"""

import os
import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote, urlsplit

import platformdirs

from crossdock.support import activity, files

_URL = re.compile(r"(?:([\w.-]+)=)?(https?://[^\s,]+)")  # perhaps with the index's name


def variables(scratch: Path) -> dict[str, str]:
    """They take the place of the user's own, and name a netrc file in `scratch`."""
    own = Path(os.environ.get("NETRC") or Path.home() / ".netrc")
    entries = [*_logins(), files.lenient_text(own) if own.is_file() else ""]
    (scratch / "netrc").write_text("\n".join(entries), encoding="utf-8")
    with_logins = (name for name in _uv_names() if activity.LOGIN.search(os.environ[name]))
    plain = {name: activity.LOGIN.sub("", os.environ[name]) for name in with_logins}
    return plain | {"NETRC": str(scratch / "netrc")}


def _uv_names() -> list[str]:
    return [name for name in os.environ if name.startswith("UV_")]


def _logins() -> Iterator[str]:
    indexes = [found for name in _uv_names() for found in _URL.findall(os.environ[name])]
    config = os.environ.get("UV_CONFIG_FILE") or platformdirs.user_config_path("uv") / "uv.toml"
    with suppress(OSError, ValueError, LookupError):  # uv says what is wrong with it
        tables = tomllib.loads(Path(config).read_text(encoding="utf-8"))["index"]
        indexes += [(table.get("name", ""), table["url"]) for table in tables]
    for name, address in indexes:
        url, prefix = urlsplit(address), "UV_INDEX_" + re.sub(r"\W", "_", name).upper()
        user = os.environ.get(f"{prefix}_USERNAME") or unquote(url.username or "")
        password = os.environ.get(f"{prefix}_PASSWORD") or unquote(url.password or "")
        if user or password:
            yield f"machine {url.hostname} login {_quoted(user)} password {_quoted(password)}"


def _quoted(text: str) -> str:
    return '"{}"'.format(re.sub(r'["\\]', r"\\\g<0>", text))
