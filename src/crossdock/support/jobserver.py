"""One job server for a whole run: each compile and each check holds a token while it works.

The tokens are bytes in a named pipe, as GNU make's are, so a shell script can take one.
"""

import os
import shlex
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from crossdock.support import process

_LEDGER = "tokens"


def size() -> int:
    """One more than the cores, because a job also waits for the disk or sleeps."""
    return process.cores() + 1


@dataclass(frozen=True)
class JobServer:
    pipe: Path
    descriptor: int | None = None  # None where there are no named pipes, and no compiles

    @contextmanager
    def token(self) -> Iterator[None]:
        if self.descriptor is not None:
            os.read(self.descriptor, 1)
        try:
            yield
        finally:
            self._give(1)

    @contextmanager
    def spare_token(self) -> Iterator[bool]:
        """Gives False at once if all are taken."""
        taken = b""
        if self.descriptor is not None:
            spare = os.open(self.pipe, os.O_RDWR | os.O_NONBLOCK)
            with suppress(BlockingIOError):
                taken = os.read(spare, 1)
            os.close(spare)
        try:
            yield bool(taken)
        finally:
            self._give(len(taken))

    def script(self, folder: Path) -> str:
        """Shell code that runs its arguments with a token, for a build in `folder`."""
        pipe, ledger = (shlex.quote(str(path)) for path in (self.pipe, folder / _LEDGER))
        return f"""\
printf + >>{ledger}
read -r _ <>{pipe}
"$@"
status=$?
echo 1<>{pipe}
printf - >>{ledger}
exit $status"""

    def take_back(self, folder: Path) -> None:
        """Replace the tokens of jobs that were killed. One too many is better than a deadlock."""
        if (ledger := folder / _LEDGER).exists():
            marks = ledger.read_text()
            ledger.unlink()
            self._give(marks.count("+") - marks.count("-"))

    def _give(self, count: int) -> None:
        if self.descriptor is not None and count > 0:
            os.write(self.descriptor, b"\n" * count)


@contextmanager
def serving(pipe: Path) -> Iterator[JobServer]:
    if not hasattr(os, "mkfifo"):
        yield JobServer(pipe)
        return
    pipe.parent.mkdir(parents=True, exist_ok=True)
    os.mkfifo(pipe)
    descriptor = os.open(pipe, os.O_RDWR)
    try:
        os.write(descriptor, b"\n" * size())
        yield JobServer(pipe, descriptor)
    finally:
        os.close(descriptor)
        pipe.unlink(missing_ok=True)
