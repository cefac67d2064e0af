"""Dequantizing against the gguf package, and the memory that a tensor takes."""

import timeit
from collections.abc import Iterator
from functools import partial

import gguf

import edgequant

from ..products import QUANTIZED, sample_blocks
from ..report import Row, Settings, at_least, at_most, print_table
from ..timing import race

SHAPE = (4096, 4096)


def run(settings: Settings) -> Iterator[Row]:
    speedups, sizes, lines = {}, {}, []
    for format in QUANTIZED:
        blocks = sample_blocks(format, *SHAPE)
        create = partial(edgequant.Tensor, blocks, format, SHAPE, threads=settings.threads)
        w = create()
        creating = min(timeit.repeat(create, number=1))
        ours, theirs = race(
            partial(w.dequantize, threads=settings.threads),
            partial(gguf.dequantize, blocks, gguf.GGMLQuantizationType[format]),
            rounds=settings.rounds,
        )
        speedups[format], sizes[format] = theirs / ours, w.nbytes / blocks.nbytes
        times = [f"{seconds * 1e3:.1f}" for seconds in (ours, theirs, creating)]
        lines.append([format, *times, f"{sizes[format]:.3f}"])
    header = ["Format", "dequantize, ms", "gguf, ms", "Tensor(), ms", "Memory / GGUF size"]
    print_table("A 4096 x 4096 tensor", header, lines)
    yield at_least("Dequantize, against the gguf package", speedups, each=10)
    yield at_most("Memory, against the GGUF size", sizes, 1.15)
