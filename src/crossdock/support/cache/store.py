"""The per-user cache. An entry is either whole or absent."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

import filelock
import platformdirs

from crossdock.support import activity, files
from crossdock.support.errors import InputError

_STAMP = ".stamp"
_used: ContextVar[dict[str, str] | None] = ContextVar("used", default=None)


def root() -> Path:
    path = Path(os.environ.get("CROSSDOCK_CACHE") or platformdirs.user_cache_dir("crossdock"))
    try:
        return files.own_folder(path.expanduser().resolve())
    except OSError as error:
        advice = "set CROSSDOCK_CACHE to a folder that you can write"
        raise InputError(f"cannot use the cache {path}: {error.strerror}; {advice}") from None


def tools() -> Path:
    return (root() / "tools").resolve()


def bytecode() -> Path:
    """Where target Pythons keep what they compile, which is slow under emulation."""
    folder = tools() / "bytecode"
    folder.mkdir(parents=True, exist_ok=True)
    mark_used(folder)
    return folder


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
    if not path.is_dir():
        with locked(path, what):
            if not path.is_dir():
                activity.step(f"setting up {what} (first use only)")
                put(path, fill)
    if (used := _used.get()) is not None:
        used[name] = stamp(name)
    return path


def put(path: Path, fill: Callable[[Path], object]) -> None:
    """Make an entry aside and rename it into place. The caller holds its lock."""
    for abandoned in path.parent.glob(f"{path.name}~*"):
        shutil.rmtree(abandoned, ignore_errors=True)
    unfinished = Path(tempfile.mkdtemp(prefix=f"{path.name}~", dir=path.parent))
    try:
        unfinished.chmod(0o755)
        fill(unfinished)
        # Replaced, not written through: an entry made of links may have one to another's stamp.
        files.write_atomically(unfinished / _STAMP, os.urandom(8).hex())
        remove(path)
        unfinished.rename(path)
    finally:
        shutil.rmtree(unfinished, ignore_errors=True)


def remove(path: Path) -> None:
    """Take an entry away at once, so that no run finds half of it."""
    if path.exists():
        doomed = path.rename(path.with_name(f"{path.name}~{os.urandom(4).hex()}"))
        shutil.rmtree(doomed, ignore_errors=True)


def stamp(name: str) -> str:
    """Differs each time the tool is fetched, since Debian or an index may then give other files."""
    entry = tools() / name
    try:
        mark_used(entry)
        return (entry / _STAMP).read_text()
    except FileNotFoundError:
        return "absent"


def mark_used(entry: Path) -> None:
    (entry / _STAMP).touch()


def is_entry(path: Path) -> bool:
    """False for a folder of the user's own, where CROSSDOCK_CACHE names a shared place."""
    lock = path.with_name(f"{path.name.partition('~')[0]}.lock")
    return (path / _STAMP).exists() or lock.exists()


def last_used(entry: Path) -> float:
    for path in (entry / _STAMP, entry):
        with suppress(FileNotFoundError):
            return path.stat().st_mtime
    return 0


@contextmanager
def recording_tools() -> Iterator[dict[str, str]]:
    """Gathers the stamp of each tool that this thread asks for."""
    used: dict[str, str] = {}
    token = _used.set(used)
    try:
        yield used
    finally:
        _used.reset(token)


def tools_used_so_far() -> dict[str, str]:
    return dict(_used.get() or {})
