"""Ending a process together with all that it started."""

import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress

if sys.platform == "win32":
    import ctypes
    from ctypes.wintypes import HANDLE
    from functools import cache

    _SET_QUOTA_AND_TERMINATE = 0x0101
    _kernel = ctypes.WinDLL("kernel32")
    _kernel.CreateJobObjectW.restype = _kernel.OpenProcess.restype = HANDLE

    def hold(pid: int) -> Callable[[], None]:
        """Put a new process in a job object. Gives the function that ends the job."""
        job = HANDLE(_kernel.CreateJobObjectW(None, None))
        process = HANDLE(_kernel.OpenProcess(_SET_QUOTA_AND_TERMINATE, False, pid))
        _kernel.AssignProcessToJobObject(job, process)
        _kernel.CloseHandle(process)

        @cache  # the handle may be closed only once
        def end() -> None:
            _kernel.TerminateJobObject(job, 1)
            _kernel.CloseHandle(job)

        return end

else:

    def hold(pid: int) -> Callable[[], None]:
        """`pid` leads a process group. Gives the function that ends the group."""

        def end() -> None:
            # macOS answers "not permitted" for a group that has only exited processes.
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(pid, signal.SIGKILL)

        return end
