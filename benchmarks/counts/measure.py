"""The instructions that one matmul executes, as the difference between two counted runs."""

import hashlib
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np

import edgequant

OUTPUTS, DEPTH = 256, 1024
ROWS = (1, 128)
# Squared and relative. llama.cpp's IME kernels round a block's offset to a whole code.
_LARGEST_ERROR = 0.03


class Count(NamedTuple):
    instructions: int
    matrix_instructions: int


def measure(program: Path, cpu: str, format: str) -> list[Count]:
    """One for each of ROWS. A wrong product does not count."""
    random = np.random.default_rng(1)
    weights = edgequant.quantize(random.standard_normal((OUTPUTS, DEPTH)), format)
    x = random.standard_normal((max(ROWS), DEPTH), np.float32)
    expected = x @ weights.dequantize().T
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        weights.blocks().tofile(folder / "weights")
        x.tofile(folder / "activations")
        # The first matmul also starts threads and fills tables, so every run has it.
        start = [str(program), format, str(OUTPUTS), str(DEPTH), "1"]
        before = _run(cpu, start, folder)
        counts = []
        for rows in ROWS:
            after = _run(cpu, [*start, str(rows)], folder)
            error = np.fromfile(folder / "product", np.float32).reshape(rows, -1) - expected[:rows]
            if not np.sum(error**2) <= _LARGEST_ERROR * np.sum(expected[:rows] ** 2):
                sys.exit(f"{program} gives a wrong {format} product of {rows} rows on {cpu}")
            counts.append(Count(*(a - b for a, b in zip(after, before, strict=True))))
    return counts


def measure_once(program: Path, cpu: str, format: str, work: Path) -> list[Count]:
    """For a program that links its library statically: the same bytes count the same."""
    key = hashlib.sha256(program.read_bytes() + Path(__file__).read_bytes()).hexdigest()[:16]
    kept = work / f"{cpu}-{format}-{key}.json"
    if not kept.exists():
        kept.write_text(json.dumps(measure(program, cpu, format)))
    return [Count(*pair) for pair in json.loads(kept.read_text())]


def _run(cpu: str, words: list[str], folder: Path) -> Count:
    command = [sys.executable, "-m", "crossdock", "run", "--count", "--cpu", cpu, "--", *words]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{words[0]} failed on {cpu}:\n{done.stderr}")
    totals = dict(line.partition(": ")[::2] for line in done.stderr.splitlines())
    return Count(int(totals["instructions"]), int(totals.get("matrix-instructions", 0)))
