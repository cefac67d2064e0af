"""Zip files, for archives and wheels alike."""

import shutil
import stat
import time
import zipfile
import zlib
from collections.abc import Iterable
from pathlib import Path

from crossdock.support.errors import AuditError

_EARLIEST = 315532800  # 1980, where a zip's clock starts


def pack(
    tree: Path, members: Iterable[Path], path: Path, timestamp: int, compress: bool = True
) -> None:
    """Write the files among `members`, which lie in `tree`, in the order given."""
    moment = time.gmtime(max(timestamp, _EARLIEST))[:6]
    with zipfile.ZipFile(path, "w") as archive:
        for member in members:
            name = member.relative_to(tree).as_posix()
            if member.is_symlink():
                raise AuditError(f"{path.name} cannot hold the symlink {name}; install a copy")
            if member.is_dir():
                continue
            entry = zipfile.ZipInfo(name, moment)
            mode = 0o755 if member.stat().st_mode & stat.S_IXUSR else 0o644
            entry.external_attr = (stat.S_IFREG | mode) << 16
            entry.compress_type = zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED
            entry.file_size = member.stat().st_size
            with member.open("rb") as source, archive.open(entry, "w") as target:
                shutil.copyfileobj(source, target)


def unpack(path: Path, folder: Path) -> Path:
    try:
        with zipfile.ZipFile(path) as archive:
            for member in archive.infolist():
                extracted = Path(archive.extract(member, folder))
                if member.external_attr >> 16 & stat.S_IXUSR:
                    extracted.chmod(0o755)
    except (zipfile.BadZipFile, zlib.error) as error:
        raise AuditError(f"{path.name} is not a readable zip file: {error}") from None
    return folder
