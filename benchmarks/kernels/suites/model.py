"""SmolLM2-135M: a prompt of 128 tokens (pp128), and 128 tokens one at a time (tg128)."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from ..llama_cpp import LlamaCpp
from ..models import SMOLLM2_FORMATS, example, smollm2
from ..report import Row, Settings, at_least, print_table
from ..timing import race

TOKENS = np.random.default_rng(0).integers(49152, size=128).tolist()
CONTEXT = 256
TESTS = {"pp128": (len(TOKENS), 1.5), "tg128": (1, 1.0)}  # tokens per call, and the target


def _feed_all(model: Any, batch: int) -> None:
    model.position = 0
    for start in range(0, len(TOKENS), batch):
        model.feed(TOKENS[start : start + batch])


def run(settings: Settings) -> Iterator[Row]:
    ratios: dict[str, dict[str, float]] = {test: {} for test in TESTS}
    lines = []
    for format in SMOLLM2_FORMATS:
        arguments = smollm2(format), CONTEXT, settings.threads
        peers = [LlamaCpp(settings.peer, *arguments, flash) for flash in (True, False)]
        models = example(*arguments), *peers
        for test, (batch, _) in TESTS.items():
            sides = (partial(_feed_all, model, batch) for model in models)
            speeds = [len(TOKENS) / seconds for seconds in race(*sides, rounds=settings.rounds)]
            ratios[test][format] = ratio = speeds[0] / max(speeds[1:])
            lines.append([format, test, *(f"{speed:.0f}" for speed in speeds), f"{ratio:.2f}x"])
    header = ["Format", "Test", "edgequant", "llama.cpp", "without flash attention", "Speed-up"]
    print_table("SmolLM2-135M, in tokens per second", header, lines)
    for test, (_, target) in TESTS.items():
        yield at_least(f"The model, {test}", ratios[test], each=target)
