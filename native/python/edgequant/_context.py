"""Which list, if any, the calling thread is recording."""

from contextvars import ContextVar
from threading import current_thread
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .ops._recording import Recording

current: "ContextVar[Recording | None]" = ContextVar("recording", default=None)


def active_recording() -> "Recording | None":
    # A thread may inherit the context, as it does on free-threaded Python and in asyncio.to_thread.
    recording = current.get()
    return recording if recording is None or recording.thread is current_thread() else None
