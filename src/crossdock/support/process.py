"""The one module that starts processes. Each gets a process group, which never outlives it."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from crossdock.support import activity, environment, process_groups
from crossdock.support.errors import CommandError, ToolError
from crossdock.support.excerpts import excerpt as excerpt

Command = Sequence[str | Path]

_KEPT_LINES = 100_000
_WINDOWS_EXCEPTIONS = 0xC0000000
_LONGEST_LINE = 4096

_running: set[Callable[[], None]] = set()
_stopping = threading.Event()


@dataclass(frozen=True)
class Completed:
    returncode: int
    output: str
    timed_out_after: float | None = None

    @property
    def ok(self) -> bool:
        return self.returncode == 0 and self.timed_out_after is None

    @property
    def outcome(self) -> str:
        if self.timed_out_after is not None:
            return f"timed out after {self.timed_out_after:g} s"
        if self.returncode < 0:
            return f"was killed by signal {-self.returncode} ({signal.strsignal(-self.returncode)})"
        if self.returncode >= _WINDOWS_EXCEPTIONS:
            return f"crashed with exception {self.returncode:#x}"
        return f"exited with status {self.returncode}"


def run(
    command: Command,
    *,
    cwd: Path | None = None,
    env: Mapping[str, str] = frozendict(),
    inherit: Iterable[str] = (),
    timeout: float | None = None,
    check: bool = True,
    what: str | None = None,
    on_line: Callable[[str], object] | None = None,
) -> Completed:
    """Run `command`, copying its output to the current log. `what` names it in an error.

    It sees `env`, and of the user's variables only a few and those that match `inherit`.
    """
    end_if_stopping()
    reporter = activity.current()
    reporter.log(f"$ {shlex.join(map(str, command))}\n")
    lines: deque[str] = deque(maxlen=_KEPT_LINES)

    def collect(stream: Iterable[str]) -> None:
        for line in stream:
            lines.append(line)
            reporter.log(line)
            if on_line:
                on_line(line)

    with _startable(command):
        child = subprocess.Popen(
            command,
            cwd=cwd,
            env=environment.for_child(env, inherit),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            start_new_session=True,
        )
    assert child.stdout
    end_group = process_groups.hold(child.pid)
    _running.add(end_group)
    stream = iter(partial(child.stdout.readline, _LONGEST_LINE), "")
    reader = threading.Thread(target=collect, args=(stream,), daemon=True)
    reader.start()
    timed_out_after = None
    try:
        child.wait(0 if _stopping.is_set() else timeout)
    except subprocess.TimeoutExpired:
        timed_out_after = timeout
    finally:
        _running.discard(end_group)
        end_group()
        child.wait()
    # A daemon that left the group can hold the pipe open for ever.
    reader.join(5)
    if not reader.is_alive():
        child.stdout.close()
    end_if_stopping()
    result = Completed(child.returncode, activity.redact("".join(lines.copy())), timed_out_after)
    if check and not result.ok:
        name = what or Path(command[0]).name
        message = f"{name} {result.outcome}\n{excerpt(result.output)}".rstrip()
        raise CommandError(message, result.output, result.returncode)
    return result


def query(command: Command, *, cwd: Path | None = None, inherit: Iterable[str] = ()) -> str:
    """The standard output of a quick command, kept out of the log."""
    with _startable(command):
        env = environment.for_child({}, inherit)
        done = subprocess.run(
            command, cwd=cwd, env=env, stdin=subprocess.DEVNULL, capture_output=True
        )
    if done.returncode:
        raise CommandError(activity.redact(os.fsdecode(done.stderr).strip()))
    return os.fsdecode(done.stdout)


def attach(
    command: Command,
    env: Mapping[str, str],
    *,
    cwd: Path | None = None,
    inherit: Iterable[str] = ("*",),
) -> int:
    """Run a program on the user's terminal, and give its exit status as a shell would."""
    # Ctrl-C is the program's: a shell or a debugger goes on after it.
    before = signal.signal(signal.SIGINT, lambda *_: None)
    try:
        with _startable(command):
            env = environment.for_child(env, inherit)
            status = subprocess.run(command, cwd=cwd, env=env).returncode
    finally:
        signal.signal(signal.SIGINT, before)
    return status if status >= 0 else 128 - status


@cache
def unprivileged() -> Command:
    """The words that make even root heed permissions, and so leave the read-only tools alone."""
    words = ("setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override")
    if sys.platform == "linux" and not os.geteuid():
        with suppress(CommandError, ToolError):
            query([*words, "true"])
            return (str(shutil.which(words[0])), *words[1:])
    return ()


@contextmanager
def all_stopped() -> Iterator[None]:
    """End every running command and refuse new ones, while worker threads wind down."""
    _stopping.set()
    try:
        for end_group in _running.copy():
            end_group()
        yield
    finally:
        _stopping.clear()


def end_if_stopping() -> None:
    """Ctrl-C reaches only the main thread, so long work in another one asks."""
    if _stopping.is_set():
        raise KeyboardInterrupt


def cores() -> int:
    """How many this process may use."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


@contextmanager
def _startable(command: Command) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ToolError(f"cannot start {command[0]}: {error.strerror}") from error
