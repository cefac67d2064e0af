"""Small file operations that several stages share."""

import hashlib
import os
import shlex
import shutil
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


def sha256(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def found_in(path: Path, needles: Collection[bytes]) -> set[bytes]:
    """Those of `needles` that the file holds. It is read in pieces, however large it is."""
    found: set[bytes] = set()
    overlap, tail = max(map(len, needles), default=0), b""
    with path.open("rb") as stream:
        while piece := stream.read(1 << 20):
            piece = tail + piece
            found.update(needle for needle in needles if needle in piece)
            tail = piece[len(piece) - overlap :] if len(piece) > overlap else piece
    return found


def walk(root: Path) -> list[Path]:
    """Everything below `root`, sorted. Links are listed, not followed."""
    found = (
        Path(folder, name) for folder, folders, names in os.walk(root) for name in folders + names
    )
    return sorted(found)


def source_hashes(*folders: Path) -> list[str]:
    """What keys a tool that is compiled from crossdock's own sources in `folders`."""
    found = (path for folder in folders for path in walk(folder))
    return [sha256(path) for path in found if path.is_file() and "__pycache__" not in path.parts]


def lenient_text(path: Path) -> str:
    """For a file that is only searched, and that another program judges."""
    return path.read_text(encoding="utf-8-sig", errors="replace")


def remove(folder: Path) -> None:
    """As far as it can be. Read-only folders in it go too."""
    shutil.rmtree(folder, ignore_errors=True)
    with suppress(OSError):
        folder.chmod(0o700)
    for parent, names, _ in folder.walk():
        for name in names:
            with suppress(OSError):
                (parent / name).chmod(0o700)
    shutil.rmtree(folder, ignore_errors=True)


def fresh_folder(path: Path) -> Path:
    remove(path)
    path.mkdir(parents=True)
    return path


def own_folder(path: Path) -> Path:
    """Make a folder that git will not see. One that already holds files is left as it is."""
    path.mkdir(parents=True, exist_ok=True)
    if not any(path.iterdir()):
        (path / ".gitignore").write_text("*\n")
    return path


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="crossdock-", ignore_cleanup_errors=True) as name:
        yield Path(name).resolve()


def write_atomically(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_name(f".{path.name}.{os.urandom(4).hex()}")
    unfinished.write_text(text, encoding="utf-8", newline="\n")
    unfinished.replace(path)


def link_or_copy(source: Path, destination: Path) -> None:
    try:
        destination.hardlink_to(source)
    except OSError:
        shutil.copyfile(source, destination)


def link_to_neighbour(folder: Path, neighbour: Path) -> None:
    """Fill `folder` with links to the entries of one next to it. They can then move together."""
    for entry in neighbour.iterdir():
        (folder / entry.name).symlink_to(Path("..", neighbour.name, entry.name))


def write_script(path: Path, body: str) -> Path:
    write_atomically(path, f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


def write_launcher(path: Path, *command: str | Path) -> Path:
    """A script that runs `command`, followed by its own arguments."""
    return write_script(path, f'exec {shlex.join(map(str, command))} "$@"')


def copy(source: Path, destination: Path) -> None:
    """A file or a folder, with its links and modes."""
    destination.parent.mkdir(parents=True, exist_ok=True)
    source.copy(destination, follow_symlinks=False, preserve_metadata=True)


def set_writable(folder: Path, writable: bool) -> None:
    for path in (*walk(folder), folder):
        if not path.is_symlink():
            mode = path.stat().st_mode
            path.chmod(mode | 0o200 if writable else mode & ~0o222)
