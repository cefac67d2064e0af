"""One row against 1 GiB of weights, as a share of the machine's read bandwidth."""

import ctypes
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np

import edgequant

from ..products import QUANTIZED, normal, sample_blocks
from ..report import Row, Settings, at_least, print_table
from ..timing import race

SIZE = 1 << 30
COLS = 4096


def _fastest_reader(settings: Settings, pool: ThreadPoolExecutor) -> Callable[[], object]:
    """Whichever way of reading SIZE bytes is fastest here."""
    with tempfile.TemporaryDirectory() as folder:
        source, library = Path(__file__).with_suffix(".c"), Path(folder, "bandwidth.so")
        flags = ["-O3", "-march=native", "-shared", "-fPIC"]
        subprocess.run(["cc", *flags, source, "-o", library], check=True)
        read_all = ctypes.CDLL(str(library)).read_all
    read_all.argtypes = (ctypes.c_void_p, *[ctypes.c_size_t] * 3)
    memory = np.ones(SIZE + 64, np.uint8)  # NumPy asks for huge pages, as edgequant does
    share = SIZE // settings.threads // 4096 * 4096

    def read(streams: int, ahead: int) -> object:
        start = memory.ctypes.data + -memory.ctypes.data % 64
        starts = range(start, start + share * settings.threads, share)
        return list(pool.map(lambda at: read_all(at, share, streams, ahead), starts))

    readers = [partial(read, *way) for way in product((1, 2, 4), (0, 1024, 4096))]
    return readers[int(np.argmin(race(*readers, rounds=2)))]


def run(settings: Settings) -> Iterator[Row]:
    shares, lines = {}, []
    with ThreadPoolExecutor(settings.threads) as pool:
        reader = _fastest_reader(settings, pool)
        for format in QUANTIZED:
            rows = SIZE // sample_blocks(format, 1, COLS).size
            w = edgequant.Tensor(sample_blocks(format, rows, COLS), format, (rows, COLS))
            multiply = partial(edgequant.matmul, normal(COLS), w, threads=settings.threads)
            ours, plain = race(multiply, reader, rounds=settings.rounds)
            shares[format] = plain / ours
            lines.append([format, f"{SIZE / ours / 1e9:.1f}", f"{SIZE / plain / 1e9:.1f}"])
    print_table("1 GiB of weights: GB/s of GGUF bytes", ["Format", "edgequant", "Reading"], lines)
    yield at_least("1 row, 1 GiB of weights, against read bandwidth", shares, each=0.85)
