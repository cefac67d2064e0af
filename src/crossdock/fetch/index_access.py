"""The user's index settings for uv, with the passwords moved out of the environment.

uv hands its own environment to the build of any sdist that it installs.
"""

import json
import os
import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote, urlsplit
lazy from urllib.request import getproxies_environment

import platformdirs

from crossdock.support import activity, environment, files

_URL = re.compile(r"(?:([\w.-]+)=)?(https?://[^\s,]+)")  # perhaps with the index's name


def variables(scratch: Path) -> dict[str, str]:
    """They take the place of the user's own, and name a netrc file in `scratch`."""
    own = Path(os.environ.get("NETRC") or Path.home() / ".netrc")
    entries = [*_logins(), files.lenient_text(own) if own.is_file() else ""]
    (scratch / "netrc").write_text("\n".join(entries), encoding="utf-8")
    with_logins = (name for name in _uv_names() if activity.LOGIN.search(os.environ[name]))
    plain = {name: activity.LOGIN.sub("", os.environ[name]) for name in with_logins}
    return plain | _proxies(scratch) | {"NETRC": str(scratch / "netrc")}


def _proxies(scratch: Path) -> dict[str, str]:
    """A proxy's login cannot go in a netrc file, so it goes in one of uv's settings files."""
    plain = {n: v for n, v in environment.for_fetching().items() if n.lower().endswith("_proxy")}
    if plain.items() <= os.environ.items():
        return {}
    given = getproxies_environment()
    settings: dict[str, object] = {
        f"{scheme}-proxy": address
        for scheme in ("http", "https")
        if (address := given.get(scheme) or given.get("all"))
    }
    settings["no-proxy"] = given.get("no", "").replace(",", " ").split()
    path = scratch / "uv/uv.toml"
    # uv reads only the file that it is given, or else the system's beneath the user's.
    where = {"UV_CONFIG_FILE": str(path)}
    if os.name != "posix" or "UV_CONFIG_FILE" in os.environ:
        replaced = [_own_settings()]
    elif os.environ.get("UV_NO_CONFIG", "0").lower() not in ("0", "false"):
        replaced = []
    else:
        folders = [*os.environ.get("XDG_CONFIG_DIRS", "/etc/xdg").split(":"), "/etc"]
        replaced = [Path(folder, "uv/uv.toml") for folder in folders]
        where = {"XDG_CONFIG_DIRS": str(scratch)}
    text = next((files.lenient_text(file) for file in replaced if file.is_file()), "")
    lines = (f"{name} = {json.dumps(v)}\n" for name, v in settings.items() if name not in text)
    files.write_atomically(path, "".join(lines) + text)
    return plain | where


def _own_settings() -> Path:
    return Path(os.environ.get("UV_CONFIG_FILE") or platformdirs.user_config_path("uv") / "uv.toml")


def _uv_names() -> list[str]:
    return [name for name in os.environ if name.startswith("UV_")]


def _logins() -> Iterator[str]:
    indexes = [found for name in _uv_names() for found in _URL.findall(os.environ[name])]
    with suppress(OSError, ValueError, LookupError):  # uv says what is wrong with it
        tables = tomllib.loads(_own_settings().read_text(encoding="utf-8"))["index"]
        indexes += [(table.get("name", ""), table["url"]) for table in tables]
    for name, address in indexes:
        url, prefix = urlsplit(address), "UV_INDEX_" + re.sub(r"\W", "_", name).upper()
        user = os.environ.get(f"{prefix}_USERNAME") or unquote(url.username or "")
        password = os.environ.get(f"{prefix}_PASSWORD") or unquote(url.password or "")
        if user or password:
            yield f"machine {url.hostname} login {_quoted(user)} password {_quoted(password)}"


def _quoted(text: str) -> str:
    return '"{}"'.format(re.sub(r'["\\]', r"\\\g<0>", text))
