"""Archives with nothing of the user or the clock. A tarball has one top folder, a zip has none."""

import gzip
import tarfile
from pathlib import Path, PurePosixPath

from crossdock.formats import zipped
from crossdock.support import files
from crossdock.support.errors import AuditError


def pack(tree: Path, top: str, path: Path, time: int) -> None:
    if path.suffix == ".zip":
        zipped.pack(tree, files.walk(tree), path, time)
        return

    def normalise(member: tarfile.TarInfo) -> tarfile.TarInfo:
        member.uid = member.gid = 0
        member.uname = member.gname = ""
        member.mtime = time
        member.mode = 0o755 if member.mode & 0o100 else 0o644
        return member

    with (
        path.open("wb") as stream,
        gzip.GzipFile("", "wb", compresslevel=6, fileobj=stream, mtime=0) as compressed,
        tarfile.open(fileobj=compressed, mode="w") as tar,
    ):
        tar.add(tree, top, filter=normalise)


def unpack(path: Path, folder: Path) -> Path:
    """Unpack into the empty `folder` with modes and links as they are. Gives the top folder."""
    if path.suffix == ".zip":
        return zipped.unpack(path, folder)
    try:
        with tarfile.open(path) as tar:
            _refuse_escapes(tar, path)
            # The standard filters would drop the very links and modes that the audit must see.
            tar.extraction_filter = lambda member, _: member
            tar.extractall(folder)
    except (tarfile.TarError, EOFError, gzip.BadGzipFile) as error:
        raise AuditError(f"{path.name} is not a readable archive: {error}") from None
    entries = list(folder.iterdir())
    has_top = len(entries) == 1 and entries[0].is_dir() and not entries[0].is_symlink()
    return entries[0] if has_top else folder


def _refuse_escapes(tar: tarfile.TarFile, path: Path) -> None:
    links: set[PurePosixPath] = set()
    for member in tar:
        for name in map(PurePosixPath, [member.name, *[member.linkname] * member.islnk()]):
            if name.is_absolute() or ".." in name.parts or links & {name, *name.parents}:
                raise AuditError(f"{path.name}: {member.name} would unpack outside the archive")
        if member.isdev():
            raise AuditError(f"{path.name}: {member.name} is a device or a pipe")
        if member.issym():
            links.add(PurePosixPath(member.name))
