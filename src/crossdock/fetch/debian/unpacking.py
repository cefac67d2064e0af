"""Unpacks packages into one root, several at a time. Nothing lands or points outside it."""

import fnmatch
import os
import posixpath
import re
import shutil
import tarfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from debian.arfile import ArError, ArFile

from crossdock.support import process
from crossdock.support.errors import ToolError

# Of a package's documentation only its copyright file is read, perhaps through a link to another's.
_UNREAD = re.compile(
    r"usr/share/(doc/[^/]+/(?!copyright$)|(man|info|doc-base|gtk-doc|lintian|bug)(/|$))"
)


class Root:
    """Links are made last, so no file is ever written through one."""

    def __init__(self, path: Path, order: Sequence[str], only: Sequence[str] = ()) -> None:
        """Of two packages with one file, the later wins: Debian's would divert the other's.

        With `only`, paths that match none of those globs are left out.
        """
        self._path = path
        self._wanted = re.compile("|".join(map(fnmatch.translate, only)))
        self._rank = {package: rank for rank, package in enumerate(order)}
        self._lock = threading.Lock()
        self._owners: dict[str, str] = {}
        self._links: list[tuple[str, str, tarfile.TarInfo]] = []

    def unpack(self, package: str, archive: Path) -> list[str]:
        """Gives the paths of its files and links."""
        names = []
        with _contents(package, archive) as contents:
            for member in contents:
                process.end_if_stopping()
                name = _inside(package, member.name)
                if _UNREAD.match(name) or member.isdev() or not self._wanted.match(name):
                    continue
                if member.isdir():
                    (self._path / name).mkdir(parents=True, exist_ok=True)
                    continue
                names.append(name)
                if not (folder := (self._path / name).parent).is_dir():
                    folder.mkdir(parents=True, exist_ok=True)
                if member.isfile():
                    self._write(package, name, contents, member)
                else:
                    self._links.append((package, name, member))
        return names

    def make_links(self) -> None:
        """A folder that another package has put in a link's place stays, as dpkg has it."""
        hard_first = sorted(self._links, key=lambda link: (link[2].issym(), self._rank[link[0]]))
        for package, name, member in hard_first:
            path = self._path / name
            original = None if member.issym() else _inside(package, member.linkname)
            if original and original not in self._owners:
                continue  # it was left out
            if path.is_dir(follow_symlinks=False) or not self._claim(package, name):
                continue
            if original:
                path.hardlink_to(self._path / original)
            else:
                path.symlink_to(_within_root(name, member.linkname))

    def _claim(self, package: str, name: str) -> bool:
        if owner := self._owners.get(name):
            if self._rank[owner] > self._rank[package]:
                return False
            (self._path / name).unlink()
        self._owners[name] = package
        return True

    def _write(
        self, package: str, name: str, contents: tarfile.TarFile, member: tarfile.TarInfo
    ) -> None:
        with self._lock:
            if not self._claim(package, name):
                return
            stream = (self._path / name).open("xb")
        with stream:
            if content := contents.extractfile(member):
                shutil.copyfileobj(content, stream, 1 << 20)
            stream.flush()
            os.fchmod(stream.fileno(), member.mode & 0o755 | 0o600)
            os.utime(stream.fileno(), (member.mtime, member.mtime))


@contextmanager
def _contents(package: str, archive: Path) -> Iterator[tarfile.TarFile]:
    try:
        members = ArFile(archive).getmembers()
        if not (data := next((m for m in members if m.name.startswith("data.tar")), None)):
            raise ArError("it has no data.tar")
        with closing(data), tarfile.open(fileobj=data) as contents:  # type: ignore[call-overload]
            yield contents
    except (ArError, tarfile.TarError, EOFError) as error:
        raise ToolError(f"cannot unpack {package}: {error}") from None


def _inside(package: str, name: str) -> str:
    if name.startswith("/") or ".." in name.split("/"):
        raise ToolError(f"{package} names {name}, which is outside its root")
    return posixpath.normpath(name)


def _within_root(link: str, target: str) -> str:
    """What `target` would mean in a chroot, as a relative path."""
    steps = target.split("/")
    climbed = steps.count("..")
    if steps[0] and set(steps[:climbed]) <= {".."} and climbed <= link.count("/"):
        return target
    folder = f"/{posixpath.dirname(link)}"
    return posixpath.relpath(posixpath.normpath(posixpath.join(folder, target)), folder)
