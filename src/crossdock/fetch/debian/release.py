"""A suite's InRelease file: signed by Debian, and holding the hash of each index."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import cache
from pathlib import Path

import pysequoia
from debian.deb822 import Deb822

from crossdock.fetch.debian.mirrors import CHECK_EXPIRY, MIRROR, File, Mirrors, Unavailable
from crossdock.support import activity

KEYS = Path(__file__).with_name("archive-keys.asc")


@dataclass(frozen=True)
class Release:
    suite: str
    addresses: tuple[str, ...]  # the mirror that gave it, then those not yet tried
    files: Mapping[str, File]
    architectures: tuple[str, ...]
    by_hash: bool

    def urls(self, file: File) -> list[str]:
        """A file that is named by its hash stays in place while the mirror is updated."""
        hashed = f"{file.path.rpartition('/')[0]}/by-hash/SHA256/{file.sha256}"
        paths = (hashed, file.path) if self.by_hash else (file.path,)
        return [f"{a}/dists/{self.suite}/{path}" for a in self.addresses for path in paths]


def fetch(mirrors: Mirrors, suite: str) -> Release:
    addresses, reasons = mirrors.addresses(suite), []
    for number, address in enumerate(addresses):
        url = f"{address}/dists/{suite}/InRelease"
        try:
            fields = _verified(
                activity.redact(url), mirrors.read(url), suite, mirrors.checks_expiry
            )
        except Unavailable as error:
            activity.current().log(f"{error}\n")
            reasons.append(str(error))
            continue
        files = {file.path: file for file in listed_files(fields.get("SHA256", ""))}
        ports = tuple(fields.get("Architectures", "").split())
        by_hash = fields.get("Acquire-By-Hash") == "yes"
        return Release(suite, tuple(addresses[number:]), files, ports, by_hash)
    raise Unavailable(f"{'; '.join(reasons)}. Check the network, or name a mirror in {MIRROR}")


def listed_files(field: str, folder: str = "") -> list[File]:
    rows = re.findall(r"([0-9a-f]{64}) +(\d+) +(\S+)", field)
    return [File(folder + path, int(size), sha256) for sha256, size, path in rows]


def _verified(url: str, signed: bytes, suite: str, checks_expiry: bool) -> Deb822:
    try:
        result = pysequoia.verify(bytes=signed, store=lambda _: _certificates(KEYS))
    except RuntimeError:
        result = None
    if not result or not result.valid_sigs or not result.bytes:
        raise Unavailable(f"{url} has no valid signature by Debian's archive keys")
    fields = Deb822(result.bytes)  # only what the signature covers
    if (codename := fields.get("Codename")) != suite:
        raise Unavailable(f"{url} is that of {codename}, not {suite}")
    until = fields.get("Valid-Until")
    if checks_expiry and until and parsedate_to_datetime(until) < datetime.now(UTC):
        advice = f"{CHECK_EXPIRY}=false accepts a mirror that is out of date"
        raise Unavailable(f"{url} expired on {until} ({advice})")
    return fields


@cache
def _certificates(path: Path) -> list[pysequoia.Cert]:
    blocks = re.findall(rb"-----BEGIN.*?-----END.*?-----", path.read_bytes(), re.DOTALL)
    return [pysequoia.Cert.from_bytes(block) for block in blocks]
