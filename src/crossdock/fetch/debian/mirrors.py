"""Where Debian's archive is, and downloads from it."""

import os
import ssl
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, urlsplit

import requests
import tenacity
lazy from packageurl.contrib import purl2url

from crossdock.fetch.debian import apt_settings
from crossdock.support import activity, files, process
from crossdock.support.cache import store
from crossdock.support.errors import InputError, ToolError

MIRROR, CHECK_EXPIRY = "CROSSDOCK_DEBIAN_MIRROR", "CROSSDOCK_DEBIAN_CHECK_VALID_UNTIL"
_SECONDS = (20, 60)  # to connect, and between bytes
_TRIES, _PAUSE = 4, 0.5
_LARGEST_UNLISTED = 10**7


class Unavailable(ToolError):
    """No mirror gave the file as it should be."""


class _Passing(Unavailable):
    """Another try may succeed."""


@dataclass(frozen=True)
class File:
    """As a signed index lists it."""

    path: str
    size: int
    sha256: str


class Mirrors:
    def __init__(self) -> None:
        self._apt = apt_settings.read()
        self._session = requests.Session()
        self._session.verify = ssl.get_default_verify_paths().cafile or True
        # Otherwise a server may offer a compressed file as an encoding, to be undone.
        self._session.headers["Accept-Encoding"] = "identity"
        self._closed = threading.Event()

    def close(self) -> None:
        """Also ends the downloads that other threads have under way."""
        self._closed.set()
        self._session.close()

    @property
    def checks_expiry(self) -> bool:
        own = os.environ.get(CHECK_EXPIRY, "")
        if own not in ("", "true", "false"):
            raise InputError(f"{CHECK_EXPIRY} is {own!r}; write true or false")
        return not apt_settings.is_off(own or self._apt.get("acquire::check-valid-until", ""))

    def addresses(self, suite: str) -> list[str]:
        """Those to try, in order."""
        is_security = suite.endswith("-security")
        ending = "-security" if is_security else ""
        if named := [address.rstrip("/") for address in os.environ.get(MIRROR, "").split()]:
            found = [*(address + ending for address in named), *named]
            if bad := [address for address in named if not _is_http(address)]:
                shown = activity.redact(bad[0])
                raise InputError(f"{MIRROR} has {shown!r}; write an http:// or https:// address")
        else:
            found = [*filter(_is_http, apt_settings.mirrors(self._apt, is_security))]
            found.append(_debians_own() + ending)
        return list(dict.fromkeys(address.rstrip("/") for address in found))

    def read(self, url: str) -> bytes:
        """A small file whose hash is not known."""
        with files.scratch_folder() as scratch:
            self._retrying(self._save, url, scratch / "file", None)
            return (scratch / "file").read_bytes()

    def download(self, urls: Sequence[str], file: File, destination: Path) -> None:
        """From the first of `urls` that has the right bytes."""
        reasons = []
        for url in urls:
            try:
                return self._retrying(self._save, url, destination, file)
            except Unavailable as error:
                reasons.append(str(error))
        raise Unavailable("; ".join(reasons))

    def cached(self, addresses: Sequence[str], file: File) -> Path:
        """A file of the archive's pool, which is kept for the next root that needs it."""
        path = store.shared_folder("debian-downloads") / file.sha256
        with store.locked(path, Path(file.path).name):
            if not path.is_file() or files.sha256(path) != file.sha256:
                urls = [f"{address}/{quote(file.path, safe='/+')}" for address in addresses]
                self.download(urls, file, path)
        return path

    @property
    def _retrying(self) -> tenacity.Retrying:
        return tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(_Passing),
            stop=tenacity.stop_after_attempt(_TRIES),
            wait=tenacity.wait_exponential(_PAUSE),
            reraise=True,
        )

    def _save(self, url: str, destination: Path, file: File | None) -> None:
        shown, most = activity.redact(url), file.size if file else _LARGEST_UNLISTED
        with destination.open("wb") as stream:
            for piece in self._pieces(url):
                stream.write(piece)
                if stream.tell() > most:
                    raise Unavailable(f"{shown} is larger than {most} bytes")
        if file and (size := destination.stat().st_size) < file.size:
            raise _Passing(f"{shown} was cut short at {size} of {file.size} bytes")
        if file and files.sha256(destination) != file.sha256:
            raise Unavailable(f"{shown} does not have the SHA-256 that Debian signed")

    def _pieces(self, url: str) -> Iterator[bytes]:
        shown, proxies = activity.redact(url), self._proxies(url)
        self._end_if_unwanted()
        try:
            with self._session.get(url, stream=True, timeout=_SECONDS, proxies=proxies) as reply:
                if (status := reply.status_code) != requests.codes.ok:
                    kind = _Passing if status >= 500 or status in (408, 429) else Unavailable
                    raise kind(f"{shown} answered {status} {reply.reason}")
                for piece in reply.iter_content(1 << 18):
                    self._end_if_unwanted()
                    yield piece
        except requests.RequestException as error:
            through = (
                " through the proxy" if isinstance(error, requests.exceptions.ProxyError) else ""
            )
            cause: BaseException = error
            while deeper := cause.__cause__ or cause.__context__:
                cause = deeper
            raise _Passing(f"{shown} failed{through}: {activity.redact(str(cause))}") from None

    def _end_if_unwanted(self) -> None:
        process.end_if_stopping()
        if self._closed.is_set():
            raise ToolError("the download is no longer wanted")

    def _proxies(self, url: str) -> dict[str, str]:
        """apt's settings come first. Where it has none, requests reads the usual variables."""
        parts = urlsplit(url)
        names = [f"acquire::{scheme}::proxy" for scheme in (parts.scheme, "http")]
        names = [*(f"{name}::{parts.hostname}" for name in names), *names]
        proxy = next(filter(None, map(self._apt.get, names)), None)
        if not proxy or requests.utils.should_bypass_proxies(url, None):
            return {}
        is_direct = proxy == "DIRECT" or apt_settings.is_off(proxy)
        return dict.fromkeys(("http", "https", "all"), "" if is_direct else proxy)


def _is_http(address: str) -> bool:
    try:
        parts = urlsplit(address)
    except ValueError:
        return False
    return parts.scheme in ("http", "https") and bool(parts.hostname)


def _debians_own() -> str:
    """Where package URLs place Debian's pool. Over HTTP, as for apt, so that proxies can cache."""
    url = purl2url.get_download_url("pkg:deb/debian/base-files@1")  # type: ignore[no-untyped-call]
    return str(url).partition("/pool/")[0].replace("https:", "http:", 1)
