"""A static index of the wheels and sdists in every published GitHub release."""

import hashlib
from contextlib import suppress
from itertools import groupby, islice
from pathlib import Path

from packaging.utils import (
    InvalidSdistFilename,
    InvalidWheelFilename,
    parse_sdist_filename,
    parse_wheel_filename,
)
from pydantic import ValidationError

from crossdock.hardware.architectures import BASELINES
from crossdock.hardware.cpus import build_tag
from crossdock.manifest import MANIFEST, Asset, AssetKind, Manifest
from crossdock.publish import latest
from crossdock.publish.github_api import (
    GitHubApi,
    RemoteAsset,
    RemoteRelease,
    find_hosting,
    find_token,
)
from crossdock.render.index import write_index
from crossdock.render.page import PAGE, write_page
from crossdock.source.identity import BRANCH_TAG
from crossdock.support import files

STAMP = "crossdock.txt"  # a hash of the pages, which shows whether a deployment is served
# Each costs a request, of the thousand an hour that a workflow may make.
_MOST_MANIFESTS = 100


def write_pages(root: Path, site: Path) -> int:
    """Write `site/simple/` and the download page. Returns how many files the index lists."""
    api = GitHubApi(find_hosting(root), find_token())
    releases = [release for release in api.releases(_if_listed) if release]
    # Where builds repeat a version's file name, the version's own release has the say.
    releases.sort(key=lambda release: (latest.rank(release.tag_name), release.id), reverse=True)
    _write_download_page(api, releases, site, root)
    located = []
    for number, release in enumerate(releases):
        recorded = _recorded(api, release) if number < _MOST_MANIFESTS else {}
        for remote, kind in _packages(release, recorded):
            known = recorded.get(remote.name)
            asset = Asset.model_construct(
                name=remote.name,
                kind=kind,
                size=remote.size,
                sha256=known.sha256 if known else api.sha256(remote),
                requires_python=known.requires_python if known else None,
                baseline=next((b for b in BASELINES if f"-{build_tag(b)}-" in remote.name), None),
            )
            located.append((asset, remote.browser_download_url))
    count = write_index(site / "simple", located)
    pages = sorted([*site.glob(PAGE), *site.glob(f"simple*/**/{PAGE}")])
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in pages))
    files.write_atomically(site / STAMP, f"{digest.hexdigest()}\n")
    return count


def _if_listed(release: RemoteRelease) -> RemoteRelease | None:
    # pip would take a branch's build, 0.1.43+g1a2b3c4, for the newest release.
    is_branch_build = release.prerelease and BRANCH_TAG.fullmatch(release.tag_name)
    return None if release.draft or is_branch_build else release.model_copy(update={"body": None})


def _write_download_page(
    api: GitHubApi, ranked: list[RemoteRelease], site: Path, root: Path
) -> None:
    finals = [r for r in ranked if not (r.prerelease or latest.is_prerelease(r.tag_name))]
    if found := _newest(api, finals) or _newest(api, ranked):
        release, manifest = found
        folder = release.assets[0].browser_download_url.rpartition("/")[0]
        write_page(site, manifest, f"{folder}/", root)


def _newest(api: GitHubApi, ranked: list[RemoteRelease]) -> tuple[RemoteRelease, Manifest] | None:
    """Of those that crossdock made: the highest version, unless a build supersedes it."""
    best = None
    for _, kind in groupby(ranked, key=lambda release: latest.rank(release.tag_name)[0]):
        made = ((r, m) for r in islice(kind, _MOST_MANIFESTS) if (m := _manifest(api, r)))
        if found := next(made, None):
            tag = found[0].tag_name
            if not best or latest.supersedes(api, tag, tag, best[0].tag_name):
                best = found
    return best


def _recorded(api: GitHubApi, release: RemoteRelease) -> dict[str, Asset]:
    manifest = _manifest(api, release)
    return {asset.name: asset for asset in manifest.assets()} if manifest else {}


def _manifest(api: GitHubApi, release: RemoteRelease) -> Manifest | None:
    for remote in release.assets:
        if remote.name == MANIFEST and not remote.is_stub:
            # Another tool's release may have a file of this name.
            with suppress(ValidationError):
                return Manifest.model_validate_json(api.content(remote))
    return None


def _packages(
    release: RemoteRelease, recorded: dict[str, Asset]
) -> list[tuple[RemoteAsset, AssetKind]]:
    whole = [remote for remote in release.assets if not remote.is_stub]
    wheels = {remote: name for remote in whole if (name := _package_of(remote.name, ".whl"))}
    names = set(wheels.values())
    # By its name alone, tool-cuda-12.8.tar.gz could be an sdist too.
    sdists = [
        remote
        for remote in whole
        if _package_of(remote.name, ".tar.gz") in names
        or (remote.name in recorded and recorded[remote.name].kind == "sdist")
    ]
    return [*((remote, "wheel") for remote in wheels), *((remote, "sdist") for remote in sdists)]


def _package_of(file_name: str, suffix: str) -> str | None:
    parse = parse_wheel_filename if suffix == ".whl" else parse_sdist_filename
    try:
        return parse(file_name)[0] if file_name.endswith(suffix) else None
    except InvalidWheelFilename, InvalidSdistFilename:
        return None
