"""Finds, with strace, what a build reads outside its own folder, so that the key can cover it."""

import os
import re
import sysconfig
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import crossdock
from crossdock.fetch import build_tools
from crossdock.support import activity, files, process
from crossdock.support.cache import inputs, store

# With -D the command stays our own child, and what it leaves running is not waited for.
_OPTIONS = (
    *("-D", "-f", "-qq", "--seccomp-bpf", "--decode-fds=path", "--signal=none"),
    "--trace=%file,%process,connect",
)
# As it was asked for, or as the descriptor shows it with links followed. Dots mark a cut-off text.
_PATH = re.compile(rb'"(/(?:[^"\\]|\\.)*+)"(?!\.\.\.)|<(/[^>\n]*)>')
_LISTED = re.compile(
    rb"O_DIRECTORY[^\n]* = \d+<(/[^>\n]*)>|^\d+ +<\.\.\. open[^\n]*<(/[^>\n]*)>$", re.M
)
_ONLINE = re.compile(rb"^(\d+) +connect\([^\n]*AF_INET", re.M)
_FORK = re.compile(rb"^(\d+) +(?:<\.\.\. )?(?:clone3?|v?fork)\b[^\n]* = (\d+)$", re.M)
_FETCHER = re.compile(rb'^(\d+) +execve\([^\n]*"-m", "crossdock\.', re.M)
_NOT_FILES = ("/proc/", "/sys/", "/dev/")


@contextmanager
def traced() -> Iterator[process.Command]:
    """Gives the words to put before a command, and afterwards records what that command read."""
    record = inputs.current()
    strace = (*build_tools.command("strace"), *_OPTIONS)
    if not _works(strace):
        _give_up(record, "this machine does not allow tracing it")
        yield ()
        return
    with files.scratch_folder() as scratch:
        started = time.time_ns()
        yield [*strace, "--output", scratch / "trace", "--"]
        _record(record, scratch / "trace", started)


@cache
def _works(strace: tuple[str | Path, ...]) -> bool:
    with files.scratch_folder() as scratch:
        process.run([*strace, "--output", scratch / "trace", "true"], check=False)
        return (scratch / "trace").exists() and b"execve(" in (scratch / "trace").read_bytes()


def _record(record: inputs.Inputs, trace: Path, started: int) -> None:
    names, listed, online, fetchers = (set[bytes]() for _ in range(4))
    parents: dict[bytes, bytes] = {}
    with trace.open("rb") as stream:
        while text := b"".join(stream.readlines(1 << 22)):
            names.update(asked or real for asked, real in _PATH.findall(text))
            listed.update(whole or resumed for whole, resumed in _LISTED.findall(text))
            online.update(_ONLINE.findall(text))
            fetchers.update(_FETCHER.findall(text))
            parents |= {child: parent for parent, child in _FORK.findall(text)}
    for pid in online:
        # crossdock's own commands may fetch a tool, which then has a stamp.
        line = [pid]
        while (parent := parents.get(line[-1])) and parent not in line:
            line.append(parent)
        if fetchers.isdisjoint(line):
            _give_up(record, "it used the network")
    tools = f"{store.tools()}/"
    # The key has the versions of crossdock and of all that is installed with it.
    known = (store.root(), sysconfig.get_path("purelib"), Path(crossdock.__file__).parent)
    covered = (*_NOT_FILES, *(f"{Path(folder).resolve()}/" for folder in known))
    # Nearly all are in the cache, where only the name of a tool's folder matters.
    in_cache = re.compile(
        re.escape(os.fsencode(tools))
        + rb"[^/]+|%b" % re.escape(os.fsencode(f"{store.root()}/work/"))
    )
    names = {found[0] if (found := in_cache.match(name)) else name for name in names}
    for path in {*map(_decoded, names), *(f"{_decoded(name)}/" for name in listed)}:
        if path.startswith(tools):
            if (name := path.removeprefix(tools).partition("/")[0]) not in record.tools:
                # A shared folder's stamp is empty. What was made from it has one of its own.
                stamp = store.stamp(name)
                record.tools |= {name: stamp} if stamp not in ("absent", "") else {}
        elif not (
            f"{path}/".startswith(covered) or re.search(r"__pycache__|\.git/(.*/)?objects/", path)
        ):
            record.paths[path] = mark = inputs.mark(path)
            if " " in mark and int(mark.split()[1]) > started:
                _give_up(record, f"{path} changed while it ran")


def _decoded(name: bytes) -> str:
    return os.fsdecode(name.decode("unicode_escape").encode("latin-1")).rstrip("/") or "/."


def _give_up(record: inputs.Inputs, reason: str) -> None:
    activity.current().log(f"This build will not be reused, since {reason}.\n")
    record.is_complete = False
