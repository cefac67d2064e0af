"""The per-user cache. An entry is either whole or absent."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import filelock
import platformdirs

from crossdock import activity, files
from crossdock.errors import InputError


def root() -> Path:
    path = Path(os.environ.get("CROSSDOCK_CACHE") or platformdirs.user_cache_dir("crossdock"))
    try:
        return files.own_folder(path.expanduser().resolve())
    except OSError as error:
        advice = "set CROSSDOCK_CACHE to a folder that you can write"
        raise InputError(f"cannot use the cache {path}: {error.strerror}; {advice}") from None


def tools() -> Path:
    return (root() / "tools").resolve()


@contextmanager
def locked(path: Path, waiting_for: str) -> Iterator[None]:
    """Hold `path` against other threads and runs. The system frees the lock if its holder dies."""
    path.parent.mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock(f"{path}.lock")
    try:
        lock.acquire(blocking=False)
    except filelock.Timeout:
        activity.step(f"waiting for {waiting_for}")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def provide(name: str, what: str, fill: Callable[[Path], object]) -> Path:
    """The tool folder `name`. On first use `fill` makes it elsewhere, so it must be movable."""
    path = tools() / name
    if path.is_dir():
        return path
    with locked(path, what):
        if not path.is_dir():
            for abandoned in path.parent.glob(f"{name}~*"):
                shutil.rmtree(abandoned, ignore_errors=True)
            activity.step(f"setting up {what} (first use only)")
            unfinished = Path(tempfile.mkdtemp(prefix=f"{name}~", dir=path.parent))
            try:
                unfinished.chmod(0o755)
                fill(unfinished)
                unfinished.rename(path)
            finally:
                shutil.rmtree(unfinished, ignore_errors=True)
    return path
