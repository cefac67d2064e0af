"""Where the links of the page and the notes lead."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Self
from urllib.parse import quote

from crossdock.manifest import Link, Manifest
from crossdock.source.git import Repository
from crossdock.source.hosting import Hosting

_COPIES = "index_files"  # next to the page, for a project that has no address on the web


@dataclass(frozen=True)
class Addresses:
    documents: str = f"{_COPIES}/"  # starts the address of each of the project's documents
    notes: str | None = None
    repository: str | None = None

    @classmethod
    def find(cls, manifest: Manifest, root: Path, site: str = "") -> Self:
        """`site` leads to the page's folder."""
        if not (hosting := Hosting.find(root)):
            return cls(f"{site}{_COPIES}/")
        repository = Repository.find(root)
        folder = repository.git("rev-parse", "--show-prefix").strip() if repository else ""
        documents = f"{hosting.url}/blob/{manifest.commit or 'HEAD'}/{quote(folder)}"
        return cls(documents, f"{hosting.url}/releases/tag/{quote(manifest.tag)}", hosting.url)

    def of(self, link: Link) -> str:
        return self.documents + quote(link.url, safe="/#") if link.document else link.url


def copy_documents(manifest: Manifest, root: Path, site: Path) -> None:
    """Those that the links lead to, where no repository serves them."""
    links = (*manifest.links, *(link for t in manifest.targets.values() for link in t.links))
    for path in {Path(link.document) for link in links if link.document}:
        # A manifest may come from elsewhere.
        if (root / path).is_file() and not (path.is_absolute() or ".." in path.parts):
            (site / _COPIES / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(root / path, site / _COPIES / path)
