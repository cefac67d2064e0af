"""A Packages or Sources file, kept as a database so that a lookup reads little of it."""

import lzma
import re
import sqlite3
from collections.abc import Iterator
from compression import zstd
from contextlib import closing
from itertools import batched
from pathlib import Path

from debian.deb822 import Deb822

from crossdock.fetch.debian.mirrors import Mirrors, Unavailable
from crossdock.fetch.debian.release import Release
from crossdock.support import files
from crossdock.support.cache import store

_STANZAS_IN_A_BLOCK = 64
_PROVIDES = re.compile(rb"\nProvides:(.*(?:\n[ \t].*)*)")
_PROVIDED = re.compile(rb",\s*([^\s,(]+)")
_TABLES = """
PRAGMA journal_mode = OFF;
CREATE TABLE blocks (id INTEGER PRIMARY KEY, stanzas BLOB);
CREATE TABLE names (name BLOB, block INTEGER, place INTEGER);
"""
_LOOKUP = "SELECT stanzas, place FROM names JOIN blocks ON block = id WHERE name = ?"


class Index:
    def __init__(self, mirrors: Mirrors, release: Release, arch: str) -> None:
        """`arch` may be `source`."""
        self.release = release
        name = "main/source/Sources.xz" if arch == "source" else f"main/binary-{arch}/Packages.xz"
        if not (file := release.files.get(name)):
            raise Unavailable(f"{release.suite} has no index for {arch}")
        folder = store.shared_folder("debian-indexes") / f"{release.suite}-{arch}"
        path = folder / f"{file.sha256}.sqlite"
        with store.locked(folder, f"the index of {release.suite} for {arch}"):
            if not path.is_file():
                packed = files.fresh_folder(folder) / "index.xz"
                mirrors.download(release.urls(file), file, packed)
                _write(lzma.decompress(packed.read_bytes()), folder / "unfinished")
                (folder / "unfinished").rename(path)
                packed.unlink()
            # Opened under the lock, since a newer index takes this one's place.
            self._database = sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True)

    def close(self) -> None:
        self._database.close()

    def stanzas(self, name: str) -> Iterator[Deb822]:
        """Those of the packages that have this name, or provide it."""
        for block, place in self._database.execute(_LOOKUP, (name.encode(),)).fetchall():
            yield Deb822(zstd.decompress(block).split(b"\n\n")[place])


def _write(text: bytes, path: Path) -> None:
    """Only the names are parsed here. Parsing every stanza would take many seconds."""
    blocks, names = [], []
    for block, stanzas in enumerate(
        batched(text.split(b"\n\n"), _STANZAS_IN_A_BLOCK, strict=False)
    ):
        blocks.append((block, zstd.compress(b"\n\n".join(stanzas), 1)))
        for place, stanza in enumerate(stanzas):
            if stanza.startswith(b"Package:"):  # always the first field
                names.append((stanza[8 : stanza.index(b"\n")].strip(), block, place))
                if provides := _PROVIDES.search(stanza):
                    names += [
                        (name, block, place) for name in _PROVIDED.findall(b"," + provides[1])
                    ]
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript(_TABLES)
        database.executemany("INSERT INTO blocks VALUES (?, ?)", blocks)
        database.executemany("INSERT INTO names VALUES (?, ?, ?)", names)
        database.execute("CREATE INDEX by_name ON names (name)")
