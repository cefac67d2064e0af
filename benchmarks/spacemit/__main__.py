"""Release the riscv64 row and compare its logits on each CPU model; then run llama.cpp's IME1."""

import argparse
import shutil
import sys

from platformdirs import user_cache_path

from crossdock import cli

from ..kernels.models import ROOT, random_model, smollm2
from ..kernels.report import Row, print_table
from . import logits, peer

# Outside this checkout, whose history and ignore rules are not the peer's.
WORK = user_cache_path("edgequant-benchmarks") / "spacemit"


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.spacemit", description=__doc__)
    parser.add_argument("--only", choices=("logits", "llama.cpp"))
    only = parser.parse_args().only
    rows: list[Row] = []
    if only != "llama.cpp":
        shutil.rmtree(out := WORK / "dist", ignore_errors=True)
        row = ("--matrix", str(ROOT / "matrix.yaml"), "--only", "ubuntu-riscv64-spacemit")
        if status := cli.invoke(["release", *row, "--out", str(out)]):
            return status
        for model in (random_model(), smollm2("Q4_0"), smollm2("Q8_0")):
            rows += logits.compare(next(out.glob("*/*.whl")), model)
    if only != "logits":
        rows.append(peer.release(WORK / "llama-cpp-python"))
    lines = [[row.work, row.target, row.measured, row.verdict] for row in rows]
    print_table("Whole models", ["Check", "Expected", "Found", "Result"], lines)
    return 0 if all(row.met for row in rows) else 1


if __name__ == "__main__":
    sys.exit(main())
