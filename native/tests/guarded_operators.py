"""Runs every operator on arrays that touch a forbidden page. With an argument, it overruns one."""

import ctypes
import mmap
import sys
from functools import partial

import numpy as np
from operator_samples import SAMPLERS, results, sample

import edgequant
from edgequant import ops

libc = ctypes.CDLL(None)


def guarded(at_end, count, dtype):
    size, page = count * np.dtype(dtype).itemsize, mmap.PAGESIZE
    room = size + -size % page
    memory = np.frombuffer(mmap.mmap(-1, room + 2 * page), np.uint8)
    for guard in 0, page + room:
        assert libc.mprotect(ctypes.c_void_p(memory.ctypes.data + guard), page, 0) == 0
    return memory[page + (room - size) * at_end :][:size].view(dtype)


if sys.argv[1:]:
    ops.unary("neg", np.lib.stride_tricks.as_strided(guarded(True, 20, np.float32), (21,)))

for name in SAMPLERS:
    for seed in range(24):
        place = partial(guarded, seed % 3 > 0)
        arguments = sample(name, seed, place)
        if name != "set_rows" and "out" not in arguments:
            like = results(ops, name, arguments)[0]
            arguments["out"] = place(like.size, like.dtype).reshape(like.shape)
        for path in edgequant.usable_paths():
            edgequant.use_path(path)
            results(ops, name, arguments)
print("passed")
