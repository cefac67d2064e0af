"""A release folder's files against its manifest."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from crossdock.manifest import CHECKSUMS, MANIFEST, NOTES, Asset, Manifest
from crossdock.support.errors import CrossdockError, InputError, listing


def verify(folder: Path) -> Manifest:
    """Fail unless `folder` holds the manifest's files, unchanged, and no others."""
    if not (folder / MANIFEST).exists():
        raise InputError(f"{folder} holds no {MANIFEST}; name a release's folder, such as dist/b42")
    manifest = Manifest.load(folder)
    known = {asset.name for target in manifest.targets.values() for asset in target.files}
    known |= {CHECKSUMS, MANIFEST, NOTES, *(asset.name for asset in manifest.assets())}
    strays = sorted(path.name for path in folder.glob("[!.]*") if path.name not in known)
    problems = [*differences(folder, manifest), *(f"{n} is not in the manifest" for n in strays)]
    if problems:
        raise CrossdockError(listing(f"{folder} does not match its manifest", problems))
    return manifest


def differences(folder: Path, manifest: Manifest) -> Iterator[str]:
    yield from changed_files(folder, manifest.assets())
    path = folder / CHECKSUMS
    if not path.is_file():
        yield f"{CHECKSUMS} is missing"
    elif path.read_text("utf-8-sig", "replace").split() != manifest.checksums().split():
        yield f"{CHECKSUMS} does not list the manifest's hashes"


def changed_files(folder: Path, assets: Iterable[Asset]) -> Iterator[str]:
    return filter(None, (asset.mismatch_in(folder) for asset in assets))
