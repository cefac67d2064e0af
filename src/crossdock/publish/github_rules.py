"""What GitHub is sent, and the limits that it sets."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Self
from urllib.parse import unquote

from crossdock.manifest import CHECKSUMS, MANIFEST, NOTES
from crossdock.publish.destination import Release
from crossdock.render.notes import LONGEST_NOTES, render_notes
from crossdock.source.hosting import Hosting
from crossdock.support import activity, files
from crossdock.support.errors import InputError, condensed, listing

_MOST_FILES = 1000
_SIZE_LIMIT = 2 << 30
_NAME_KEPT_AS_IT_IS = re.compile(r"(?!.*\.\.)\w([\w.+-]{0,253}\w)?", re.ASCII)


@dataclass(frozen=True)
class File:
    path: Path
    sha256: str
    size: int


@dataclass(frozen=True)
class Parcel:
    files: dict[str, File]  # by name, in the order of sending
    notes: str

    @classmethod
    def pack(cls, release: Release, hosting: Hosting) -> Self:
        folder, base_url = release.folder, hosting.downloads(release.manifest.tag)
        found = {a.name: File(folder / a.name, a.sha256, a.size) for a in release.manifest.assets()}
        for path in (folder / CHECKSUMS, folder / MANIFEST):
            found[path.name] = File(path, files.sha256(path), path.stat().st_size)
        parcel = cls(found, _notes(release, base_url))
        if problems := condensed(parcel._problems(base_url)):
            raise InputError(listing("GitHub would not take this release as it is", problems))
        return parcel

    def _problems(self, base_url: str) -> Iterator[str]:
        if len(self.files) > _MOST_FILES:
            yield f"it has {len(self.files)} files, and the limit is {_MOST_FILES}"
        for name, file in self.files.items():
            if not _NAME_KEPT_AS_IT_IS.fullmatch(name):
                yield f"{name} would be renamed; use letters, digits, '_', '+', '-' and single dots"
            if not 0 < file.size < _SIZE_LIMIT:
                yield f"{name} has {file.size} bytes; a file must be under 2 GiB, and not empty"
        if len(self.notes) > LONGEST_NOTES:
            yield f"the notes have {len(self.notes)} characters, and the limit is {LONGEST_NOTES}"
        linked = re.findall(rf"\]\({re.escape(base_url)}([^\s)]+)\)", self.notes)
        for name in sorted(set(map(unquote, linked)) - self.files.keys()):
            yield f"the notes link to {name}, which is not in the release"


def _notes(release: Release, base_url: str) -> str:
    """NOTES.md with any edits, unless it was written for no repository or for another."""
    path = release.folder / NOTES
    try:
        written = path.read_text(encoding="utf-8-sig") if path.is_file() else ""
    except UnicodeError:
        raise InputError(f"{path} is not UTF-8; save it as that") from None
    names = (CHECKSUMS, *(asset.name for asset in release.manifest.assets()))
    links = rf"[(/]({'|'.join(map(re.escape, names))})\)"
    if written and (base_url in written or not re.search(links, unquote(written))):
        return written
    activity.step(f"{path} does not link to this repository, so the notes are made afresh")
    return render_notes(release.manifest, release.root)
