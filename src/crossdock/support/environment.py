"""What a child process sees of the user's environment. Only publishing reads credentials."""

import os
import re
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from pathlib import Path

# Each is a list of globs.
_EVERY_CHILD = (
    *("PATH", "TMPDIR", "SSL_CERT_FILE", "SSL_CERT_DIR", "DEVELOPER_DIR"),
    *("SYSTEMROOT", "COMSPEC", "PATHEXT", "PROCESSOR_ARCHITECTURE", "TEMP", "TMP"),
)
_SETTINGS = ("HOME", "XDG_*", "USERPROFILE", "APPDATA", "PROGRAMDATA")
NETWORK = (*_SETTINGS, "*_proxy", "*_PROXY")
# With those that signing a tag needs.
GIT = (*_SETTINGS, "GIT_*", "EMAIL", "GNUPGHOME", "GPG_TTY", "SSH_AUTH_SOCK", "DISPLAY")

_CREDENTIAL = re.compile(r"TOKEN$|PASSW|SECRET|CREDENTIAL|_KEY$|USERNAME$|^TWINE_", re.IGNORECASE)
_FETCHING = re.compile(
    r"CROSSDOCK_DEBIAN_\w+|APT_CONFIG|REQUESTS_CA_BUNDLE|(?i:(https?|all|no)_proxy)"
)
_LOGIN = re.compile(r"(?<=://)\S+@|^(?!\w+://)\S+@")  # a proxy's address may have no scheme


def for_child(own: Mapping[str, str], inherit: Iterable[str] = ()) -> dict[str, str]:
    """`own`, and the user's variables that match `inherit`, less any named like a credential."""
    globs = (*_EVERY_CHILD, *inherit)
    names = (name for name in os.environ if any(fnmatchcase(name, glob) for glob in globs))
    return {name: os.environ[name] for name in names if not _CREDENTIAL.search(name)} | dict(own)


def for_fetching() -> dict[str, str]:
    """The user's mirror and proxies, for a tool that is fetched from inside a build. No logins."""
    names = (name for name in sorted(os.environ) if _FETCHING.fullmatch(name))
    return {name: _LOGIN.sub("", os.environ[name]) for name in names}


def why_no_folder(name: str) -> str | None:
    if not (folder := os.environ.get(name)):
        return f"{name} is not set"
    return None if Path(folder).is_dir() else f"{name} is {folder}, which is not a folder"
