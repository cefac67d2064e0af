"""Executed instructions, from QEMU's log of the blocks that it translates and runs.

Debian's QEMU has no plugins, and the guest's own counters give the host's time.
"""

import fcntl
import os
import re
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from crossdock.check import counters
from crossdock.runners.simulators.ime.board_root import ADDRESSES
from crossdock.support import files

_PIPE_BYTES = 1 << 20
_LISTING = b"OP:\n"
_INSTRUCTION = re.compile(rb"^ ---- ([0-9a-f]+)", re.MULTILINE)
_RUN = b"Trace "
# A block that is announced, but then stopped for a signal, is announced again.
_BLOCK = re.compile(rb"(Trace \d+: \w+ \[\w+/|Stopped execution .*? \[)(?P<address>\w+)")
_RETURN_FROM_SIGNAL = 2  # instructions, which QEMU supplies


@dataclass
class BlockLog:
    instructions: int = 0
    _latest: dict[int, int] = field(default_factory=dict)  # the length of the block at an address
    _lengths: dict[bytes, int] = field(default_factory=dict)
    _unfinished: bytes = b""

    def feed(self, chunk: bytes) -> None:
        """Take the next piece of the log. An empty one ends it."""
        text = self._unfinished + chunk
        # A listing is followed by a run, so none is cut here.
        cut = text.rfind(b"\n" + _RUN) + 1 if chunk else len(text)
        self._unfinished = text[cut:]
        for part in text[:cut].split(_LISTING):
            listing, _, runs = part.partition(_RUN)
            if addresses := _INSTRUCTION.findall(listing):
                self._latest[int(addresses[0], 16)] = len(addresses)
            for line, times in Counter((_RUN + runs).split(b"\n")).items():
                self.instructions += times * self._length(line)

    def _length(self, line: bytes) -> int:
        # A line also names the translation, which tells apart two blocks at one address.
        if line not in self._lengths:
            block = _BLOCK.match(line)
            length = self._latest.get(int(block["address"], 16), 0) if block else 0
            self._lengths[line] = length if line.startswith(_RUN) else -length
        return self._lengths[line]


@contextmanager
def counting(counts: Path) -> Iterator[tuple[dict[str, str], BlockLog]]:
    """The environment that makes QEMU log, and the total once the block is left.

    `counts` is the simulator's folder of counters, which tell what it ran in QEMU's place.
    """
    log = BlockLog()
    with files.scratch_folder() as scratch:
        os.mkfifo(pipe := scratch / "log")

        def drain() -> None:
            with pipe.open("rb", buffering=0) as stream:
                with suppress(OSError):
                    fcntl.fcntl(stream, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
                for chunk in iter(partial(stream.read, _PIPE_BYTES), b""):
                    log.feed(chunk)
                    # QEMU writes line by line, and waking a reader for each would slow it most.
                    time.sleep(0.002)
            log.feed(b"")

        reader = threading.Thread(target=drain, daemon=True)
        reader.start()
        outside = f"0..{ADDRESSES.start - 1:#x},{ADDRESSES.stop:#x}..{2**64 - 1:#x}"
        logging = {"QEMU_LOG": "op,exec,nochain", "QEMU_DFILTER": outside}
        # Held open, so that the log does not end between one process and the next.
        with pipe.open("wb"):
            yield logging | {"QEMU_LOG_FILENAME": str(pipe)}, log
        reader.join()
    # The log shows a trap's first instruction and its return, not what the simulator ran.
    traps, simulated = counters.read(counts, ("traps", "matrix-instructions")).values()
    log.instructions += simulated - traps * (1 + _RETURN_FROM_SIGNAL)
