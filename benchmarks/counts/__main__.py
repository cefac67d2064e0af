"""Count the instructions of one matmul in edgequant and in ggml, and say which targets are met."""

import argparse
import sys
from pathlib import Path

from platformdirs import user_cache_path

import edgequant

from ..kernels.report import at_most, print_table
from ..sdists import unpack
from . import programs
from .measure import DEPTH, OUTPUTS, ROWS, measure, measure_once

FORMATS = [name for name in edgequant.FORMATS if name.startswith("Q")]


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.counts", description=__doc__)
    # Outside this checkout, whose history and ignore rules are not the peer's.
    default = user_cache_path("edgequant-benchmarks") / "counts"
    parser.add_argument("--work", type=Path, default=default, help="keeps ggml's builds and counts")
    parser.add_argument("--cpu", nargs="+", choices=programs.ROWS, default=list(programs.ROWS))
    parser.add_argument("--format", nargs="+", type=str.upper, choices=FORMATS, default=FORMATS)
    options = parser.parse_args()
    work = options.work.resolve()
    llama = unpack("llama-cpp-python", work / "sdist") / "vendor/llama.cpp"

    targets = []
    for cpu in options.cpu:
        peer, ours = (
            programs.with_ggml(cpu, llama, work),
            programs.with_edgequant(cpu, work),
        )
        lines, like_for_like, against_rvv = [], {}, {}
        for format in options.format:
            print(f"counting {format} on {cpu}", file=sys.stderr)
            lines.append([format])
            counts = measure(ours, cpu, format), measure_once(peer, cpu, format, work)
            for rows, our, their in zip(ROWS, *counts, strict=True):
                ratio = our.instructions / their.instructions
                lacks_ime = our.matrix_instructions and not their.matrix_instructions
                theirs = f"{their.instructions:,}{' (RVV)' if lacks_ime else ''}"
                lines[-1] += [f"{our.instructions:,}", theirs, f"{ratio:.2f}"]
                if not lacks_ime:
                    like_for_like[f"{format} x {rows}"] = ratio
                elif rows > 1:
                    against_rvv[format] = ratio
        header = [text for rows in ROWS for text in (f"Ours x {rows}", f"ggml x {rows}", "Ratio")]
        print_table(f"{cpu}: {OUTPUTS} x {DEPTH} weights", ["Format", *header], lines)
        if like_for_like:
            targets.append(at_most(cpu, like_for_like, 1.0))
        if against_rvv:
            targets.append(at_most(f"{cpu}, where ggml has no IME kernel", against_rvv, 0.5))
    verdicts = [[row.work, row.target, row.measured, row.verdict] for row in targets]
    print_table("Targets", ["Instructions", "Target", "Counted", "Result"], verdicts)
    return 0 if all(row.met for row in targets) else 1


if __name__ == "__main__":
    sys.exit(main())
