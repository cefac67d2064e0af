"""Bringing the files of a GitHub release in line with the manifest.

A public file never goes, and neither does one that crossdock did not upload.
"""

from collections.abc import Mapping
from functools import partial

from crossdock.publish.draft import Draft
from crossdock.publish.github_api import GitHubApi, RemoteAsset, RemoteRelease
from crossdock.publish.github_rules import File
from crossdock.support import activity
from crossdock.support.errors import CrossdockError, listing


class RemoteFiles:
    def __init__(self, api: GitHubApi, files: Mapping[str, File]) -> None:
        self._api, self._files = api, files
        self._unwanted: list[RemoteAsset] = []
        self._missing = list(files)

    def survey(self, remote: RemoteRelease) -> None:
        self._unwanted, self._missing = self._differences(remote)
        if self._missing and remote.immutable and not remote.draft:
            heading = f"{remote.tag_name} is published and immutable, so it cannot be given"
            raise CrossdockError(listing(heading, self._missing))

    def describe(self) -> list[str]:
        return [
            *(f"delete {asset.name}" for asset in self._unwanted),
            *(f"upload {name} ({self._files[name].size:,} bytes)" for name in self._missing),
        ]

    def fill(self, remote: RemoteRelease) -> bool:
        """Do what the survey found to do. False if that was nothing."""
        if not self._unwanted and not self._missing:
            return False
        for asset in self._unwanted:
            self._remove(remote, asset)
        upload = self._api.uploader(remote)
        for number, name in enumerate(self._missing, 1):
            activity.step(f"uploading {name} to GitHub ({number} of {len(self._missing)})")
            sent = upload(self._files[name].path, partial(self._if_uploaded, remote, name))
            if sent.name != name:
                raise CrossdockError(f"GitHub renamed {name} to {sent.name}; give it another name")
            if not self._is_equal(sent):
                # Only now is it known to be ours.
                self._remove(remote, sent)
        self.check_whole(remote)
        return True

    def check_whole(self, remote: RemoteRelease) -> None:
        unwanted, missing = self._differences(remote)
        if wrong := sorted({*missing, *(asset.name for asset in unwanted)}):
            heading = "these files on GitHub differ from the manifest; run the same command again"
            raise CrossdockError(listing(heading, wrong))

    def _differences(self, remote: RemoteRelease) -> tuple[list[RemoteAsset], list[str]]:
        """What must go, and what must be sent."""
        unwanted, equal, in_the_way = [], set(), []
        for asset in self._api.assets(remote):
            if self._is_equal(asset):
                equal.add(asset.name)
            elif self._is_left_over(remote, asset):
                unwanted.append(asset)
            elif asset.name in self._files:
                in_the_way.append(asset.name)
        if in_the_way:
            raise _clash(remote, in_the_way)
        return unwanted, [name for name in self._files if name not in equal]

    def _is_left_over(self, remote: RemoteRelease, asset: RemoteAsset) -> bool:
        # Under another name, a stub may be a person's upload that is still running.
        if asset.is_stub:
            return asset.name in self._files
        record = Draft.read(remote.body if remote.draft else None)
        return bool(record.marks) and record.sent(asset.name, self._api.sha256(asset))

    def _is_equal(self, asset: RemoteAsset) -> bool:
        file = self._files.get(asset.name)
        if file is None or asset.is_stub or asset.size != file.size:
            return False
        return self._api.sha256(asset) == file.sha256

    def _remove(self, remote: RemoteRelease, asset: RemoteAsset) -> None:
        if not asset.is_stub and self._api.if_public(remote):
            raise CrossdockError(f"{remote.name} was published meanwhile, with its {asset.name}")
        why = "its upload broke off" if asset.is_stub else "it is not this build's"
        activity.step(f"deleting {asset.name} from GitHub: {why}")
        self._api.delete(asset)

    def _if_uploaded(self, remote: RemoteRelease, name: str) -> RemoteAsset | None:
        asset = next((asset for asset in self._api.assets(remote) if asset.name == name), None)
        if asset is None or self._is_equal(asset):
            return asset
        if not self._is_left_over(remote, asset):
            raise _clash(remote, [asset.name])
        self._remove(remote, asset)
        return None


def _clash(remote: RemoteRelease, names: list[str]) -> CrossdockError:
    heading = (
        f"the draft {remote.html_url} has files that crossdock did not upload under these names. "
        "Rename or delete them there, and run the same command again"
        if remote.draft
        else f"{remote.tag_name} is already published with different bytes under these names. "
        "A published file is never replaced; release a new commit"
    )
    return CrossdockError(listing(heading, names))
