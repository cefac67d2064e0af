"""The addresses of an index, parted from the credentials that they may hold."""

import re
from dataclasses import dataclass, field
from typing import Self
from urllib.parse import unquote, urlsplit

from crossdock.support.errors import InputError

_ADDRESS = re.compile(
    r"(?P<scheme>https?)://((?P<user>[^:/]*?)(:(?P<password>[^/]*))?@)?"
    r"(?P<rest>([\w-]{1,63}(\.[\w-]{1,63})*|\[[0-9a-f:]+\])(:\d{1,5})?(/[^\s@?#]*)?)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Address:
    url: str
    username: str | None = field(default=None, repr=False)
    password: str | None = field(default=None, repr=False)

    @classmethod
    def parse(cls, text: str, option: str) -> Self:
        # What cannot be parsed is never shown: there is no telling which part is secret.
        if not (match := _ADDRESS.fullmatch(text.strip())):
            raise InputError(
                f"{option} must be an http(s) address with no query; "
                "percent-encode a '/' in its password, or use TWINE_PASSWORD"
            )
        user, password = (unquote(match[part] or "") or None for part in ("user", "password"))
        return cls(f"{match['scheme'].lower()}://{match['rest']}", user, password)

    def shares_server_with(self, url: str) -> bool:
        return urlsplit(self.url.lower())[:2] == urlsplit(url.lower())[:2]
