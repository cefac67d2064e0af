"""A release's wheels, then its sdist, to a package index. What is there already stays."""

import tarfile
import zipfile
import zlib
from functools import partial
from pathlib import Path

from twine.exceptions import TwineException
from twine.package import PackageFile

from crossdock.manifest import Asset
from crossdock.publish import pypi_rules
from crossdock.publish.destination import Delivery, Release
from crossdock.publish.index_server import IndexServer
from crossdock.publish.network import RequestError
from crossdock.support import activity
from crossdock.support.errors import CrossdockError, InputError, condensed, listing

_LOG_IN = "check TWINE_USERNAME and TWINE_PASSWORD"
_WRONG_ADDRESS = "--index takes the address for uploads, not the one for pip"
_DUPLICATE = (
    "if it has that file, name its pages with --simple-url, so that hashes can be compared",
    r"already (exist|been|ha|contain)|duplicate|updating asset|redeploy",
)
# By status: what to do, and what the index's own reason must be about for that to apply.
_ADVICE = {
    400: _DUPLICATE,
    401: (_LOG_IN, ""),
    403: (_LOG_IN, r"authenticat|credential|password|invalid.*token"),
    404: (_WRONG_ADDRESS, r"not (be )?found"),
    405: (_WRONG_ADDRESS, ""),
    409: _DUPLICATE,
}


class Index:
    def __init__(
        self, index: str, simple_url: str | None, rules: bool, dry_run: bool, baseline: str | None
    ) -> None:
        self._server = IndexServer(index, simple_url, dry_run, may_be_pypi=not baseline)
        self._rules, self._baseline = rules and not baseline, baseline

    def prepare(self, release: Release) -> Delivery:
        rows = [row for row in release.manifest.targets.values() if row.on_index]
        assets = [asset for row in rows for asset in row.files if asset.project]
        if not assets:
            raise InputError("this release has no wheel or sdist for an index; drop --index")
        # A tag cannot say which CPU a wheel needs, so each baseline has an index to itself.
        choices = {f"--baseline {a.baseline}" if a.baseline else "no --baseline" for a in assets}
        assets = [asset for asset in assets if asset.baseline == self._baseline]
        if not assets:
            raise InputError(f"no wheel is for that index; give {' or '.join(sorted(choices))}")
        # pip would compile an sdist whose wheels have not arrived yet.
        assets.sort(key=lambda asset: asset.kind == "sdist")
        packages = [_read(release.folder / asset.name) for asset in assets]
        if self._rules and (refusals := condensed(pypi_rules.refusals(packages))):
            raise InputError(
                listing("PyPI's rules refuse this release", refusals)
                + "\nSet 'on-index: false' on a row to keep it to GitHub, "
                "or give --no-pypi-rules if the index takes such files."
            )
        missing = {asset.name for asset in _missing(self._server, assets)}
        pairs = zip(assets, packages, strict=True)
        return _Delivery(self._server, [pair for pair in pairs if pair[0].name in missing])


class _Delivery:
    def __init__(self, server: IndexServer, uploads: list[tuple[Asset, PackageFile]]) -> None:
        self._server, self._uploads = server, uploads

    def describe(self) -> list[str]:
        steps = [f"upload {asset.name} ({asset.size:,} bytes)" for asset, _ in self._uploads]
        return [f"Index {self._server.url}:", *(f"  {step}" for step in steps or ["nothing to do"])]

    def stage(self) -> None:
        """An index has no drafts."""

    def publish(self) -> str:
        url = self._server.url
        for number, (asset, package) in enumerate(self._uploads, 1):
            activity.step(f"uploading {asset.name} to {url} ({number} of {len(self._uploads)})")
            try:
                self._server.upload(package, partial(self._has, asset))
            except RequestError as error:
                if error.may_pass or error.status not in _ADVICE:
                    raise
                if not self._has(asset):
                    raise CrossdockError(error.advised(*_ADVICE[error.status])) from None
        return f"{url} {'now has' if self._uploads else 'already had'} every package"

    def _has(self, asset: Asset) -> bool:
        return not _missing(self._server, [asset])


def _read(path: Path) -> PackageFile:
    try:
        return PackageFile.from_filename(str(path), comment=None)
    except (TwineException, zipfile.BadZipFile, tarfile.TarError, zlib.error) as error:
        raise CrossdockError(f"{path.name} is not a valid package: {error}") from None


def _missing(server: IndexServer, assets: list[Asset]) -> list[Asset]:
    projects = sorted({asset.project for asset in assets if asset.project})
    present = {name: url for p in projects for name, url in server.pages.files(p).items()}
    changed = [
        asset.name
        for asset in assets
        if asset.name in present and server.pages.sha256(present[asset.name]) != asset.sha256
    ]
    if changed:
        heading = (
            f"{server.url} already has different bytes under these names. "
            "A published file is never replaced; release a new version"
        )
        raise CrossdockError(listing(heading, changed))
    return [asset for asset in assets if asset.name not in present]
