"""The per-user cache. An entry is either whole or absent."""

import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

import filelock
import platformdirs

from crossdock.support import activity, files
from crossdock.support.cache import inputs
from crossdock.support.errors import InputError

_STAMP = ".stamp"
_CAN_SEAL = os.name == "posix"  # Windows ignores the mode of a folder
_on_miss: ContextVar[tuple[Callable[[], object], ...]] = ContextVar("on_miss", default=())


def root() -> Path:
    path = Path(os.environ.get("CROSSDOCK_CACHE") or platformdirs.user_cache_dir("crossdock"))
    try:
        return files.own_folder(path.expanduser().resolve())
    except OSError as error:
        advice = "set CROSSDOCK_CACHE to a folder that you can write"
        raise InputError(f"cannot use the cache {path}: {error.strerror}; {advice}") from None


def tools() -> Path:
    return (root() / "tools").resolve()


def bytecode_options() -> tuple[str, str]:
    """Have a target's Python keep what it compiles, which is slow under emulation."""
    return "-X", f"pycache_prefix={shared_folder('bytecode')}"


def shared_folder(name: str) -> Path:
    """An entry among the tools that every run may add to."""
    folder = tools() / name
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
    """The read-only tool folder `name`. `fill` first makes it elsewhere, so it must be movable."""
    path = tools() / name
    if not _is_sealed(path):
        for notify in _on_miss.get():
            notify()
        with locked(path, what):
            if not _is_sealed(path):
                activity.step(f"setting up {what} (first use only)")
                # Not in `put`, where each of a thousand results would list all the others.
                for abandoned in path.parent.glob(f"{path.name}~*"):
                    files.remove(abandoned)
                put(path, fill, seal=_CAN_SEAL)
    inputs.current().tools[name] = stamp(name)
    return path


@contextmanager
def on_miss(notify: Callable[[], object]) -> Iterator[None]:
    """Call `notify` whenever this thread is about to make a tool, or to wait for one."""
    with _on_miss.set((*_on_miss.get(), notify)):
        yield


def _is_sealed(path: Path) -> bool:
    """A folder that is writable may have been written to, so it is made again."""
    return path.is_dir() and not (_CAN_SEAL and path.stat().st_mode & 0o200)


def put(path: Path, fill: Callable[[Path], object], seal: bool = False) -> None:
    """Make an entry aside and rename it into place. The caller holds its lock."""
    unfinished = Path(tempfile.mkdtemp(prefix=f"{path.name}~", dir=path.parent))
    try:
        unfinished.chmod(0o755)
        fill(unfinished)
        # Replaced, not written through: an entry made of links may have one to another's stamp.
        files.write_atomically(unfinished / _STAMP, os.urandom(8).hex())
        if seal:
            files.set_writable(unfinished, False)
        remove(path)
        unfinished.rename(path)
    finally:
        files.remove(unfinished)


def remove(path: Path) -> None:
    """Take an entry away at once, so that no run finds half of it."""
    if path.exists():
        doomed = path.rename(path.with_name(f"{path.name}~{os.urandom(4).hex()}"))
        files.remove(doomed)


def stamp(name: str) -> str:
    """Differs each time the tool is fetched, since Debian or an index may then give other files."""
    entry = tools() / name
    try:
        os.utime(entry / _STAMP)
        return (entry / _STAMP).read_text()
    except OSError:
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
