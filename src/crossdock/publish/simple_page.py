"""What an index already holds, read from its simple pages (PEP 503)."""

from html.parser import HTMLParser
from urllib.parse import unquote, urldefrag, urljoin, urlsplit

import requests

from crossdock.publish import network
from crossdock.publish.addresses import Address
from crossdock.support.errors import InputError

_MOST_REDIRECTS = 5


class SimplePages:
    def __init__(
        self, address: Address, session: requests.Session, patiently: network.Patience
    ) -> None:
        self._address, self._session, self._patiently = address, session, patiently

    def files(self, project: str) -> dict[str, str]:
        """The address of each file, by its name."""
        url = f"{self._address.url.rstrip('/')}/{project}/"
        try:
            return self._patiently(f"read {url}", lambda: self._read(url))
        except network.RequestError as error:
            if error.may_pass or error.status is None:
                raise
            advice = "check the credentials, or name the index's pages with --simple-url"
            about = "" if error.status == 401 else "authenticat|credential|password|permission"
            raise InputError(error.advised(advice, about)) from None

    def sha256(self, url: str) -> str:
        plain, fragment = urldefrag(url)
        if fragment.startswith("sha256="):
            return fragment.removeprefix("sha256=").lower()
        return self._patiently(
            f"download {plain}", lambda: network.sha256_of(self._get(plain, is_file=True))
        )

    def _read(self, url: str) -> dict[str, str]:
        for _ in range(_MOST_REDIRECTS):
            response = self._get(url)
            if not response.is_redirect:
                break
            url = urljoin(url, response.headers["location"])
            # Some indexes send an unknown project on to PyPI, whose files are not theirs.
            if not self._address.shares_server_with(url):
                return {}
        if response.status_code == 404:
            return {}
        response.raise_for_status()
        page = _Links()
        page.feed(response.text)
        urls = (urljoin(url, link) for link in page.links)
        return {unquote(urlsplit(url).path.rpartition("/")[2]): url for url in urls}

    def _get(self, url: str, is_file: bool = False) -> requests.Response:
        user, password = self._address.username, self._address.password
        is_ours = user and self._address.shares_server_with(url)
        return self._session.get(
            url,
            auth=(user or "", password or "") if is_ours else None,
            headers={"Cache-Control": "max-age=0", "Accept": "*/*" if is_file else "text/html"},
            allow_redirects=is_file,
            stream=is_file,
            timeout=network.TIMEOUTS,
        )


class _Links(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.links: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "a" and (link := dict(attrs).get("href")):
            self.links.append(link)
