"""`python -m edgequant`: the same program as the archive's `edgequant`."""

import ctypes
import os
import signal
import sys

from ._library import declare


def main() -> int:
    # Python would hold Ctrl-C back until the native call returns.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    argv = (ctypes.c_char_p * len(sys.argv))(*map(os.fsencode, sys.argv))
    run = declare("eq_main", ctypes.c_int, ctypes.c_int, ctypes.POINTER(ctypes.c_char_p))
    return int(run(len(argv), argv))


if __name__ == "__main__":
    sys.exit(main())
