"""A server's own reason for a refusal, from the status line or from JSON, HTML or plain text."""

import re
from collections.abc import Iterator
from html.parser import HTMLParser
from http.client import responses

import requests

_LONGEST_BODY = 200_000
_NOT_PROSE = ("status", "code", "type", "documentation_url", "timestamp", "path", "instance")
# What PyPI's web framework puts before the reason.
_STOCK_TEXT = re.compile(
    "The server could not comply with the request since it is either malformed or otherwise "
    r"incorrect\.|Access was denied to this resource\.|There was a conflict when trying to "
    r"complete your request\."
)


def reason(response: requests.Response) -> str:
    """What it says beyond the name of its status, which may be nothing."""
    try:
        said = list(_strings(response.json()))
    except ValueError, RecursionError:
        text = response.text[:_LONGEST_BODY]
        is_html = "html" in response.headers.get("content-type", "") or text.lstrip()[:1] == "<"
        said = _Page(text).lines if is_html else [text]
    status = response.status_code
    empty = ("", str(status), responses.get(status, "").lower())
    kept: dict[str, None] = {}
    for part in (*said, response.reason or ""):
        part = " ".join(_STOCK_TEXT.sub("", part).split()).removeprefix(f"{status} ")
        if part.lower() not in empty:
            kept[part] = None
    return " ".join(kept)


def _strings(value: object) -> Iterator[str]:
    """Each server has its own keys, so take all the prose."""
    match value:
        case str():
            yield value
        case {"message": str(message), "errors": errors}:
            yield f"{message}:" if errors else message
            yield from _strings(errors)
        case {"message": str(message)}:
            yield message
        case {"field": str(field), "code": str(code)}:
            yield f"{field} {code}"
        case dict():
            yield from _strings([item for key, item in value.items() if key not in _NOT_PROSE])
        case list():
            for item in value:
                yield from _strings(item)


class _Page(HTMLParser):
    def __init__(self, text: str) -> None:
        super().__init__()
        self.lines: list[str] = []
        self._is_hidden = False
        self.feed(text)
        self.close()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._is_hidden = tag in ("script", "style")

    def handle_endtag(self, tag: str) -> None:
        self._is_hidden = False

    def handle_data(self, data: str) -> None:
        if not self._is_hidden:
            self.lines.append(data)
