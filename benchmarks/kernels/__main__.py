"""Measure the installed edgequant against ggml, and say which targets it meets."""

import argparse
import multiprocessing
import pkgutil
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import edgequant

from . import suites
from .ggml import library_folder
from .report import Row, Settings, print_table

SUITES = [module.name for module in pkgutil.iter_modules(suites.__path__)]


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.kernels", description=__doc__)
    peer = "a virtual environment with llama-cpp-python built"
    parser.add_argument("--peer", type=Path, required=True, help=f"{peer} with GGML_NATIVE=ON")
    parser.add_argument("--peer-avx2", type=Path, help=f"{peer} for AVX2 only")
    parser.add_argument("--only", nargs="+", choices=SUITES, default=SUITES, help="suites to run")
    parser.add_argument("--threads", type=int, default=2, help="for each side (default: 2)")
    parser.add_argument("--rounds", type=int, default=5, help="turns for each side (default: 5)")
    options = parser.parse_args()
    if options.threads < 1 or options.rounds < 1:
        parser.error("--threads and --rounds must be at least 1")
    try:
        for environment in filter(None, [options.peer, options.peer_avx2]):
            library_folder(environment)
    except FileNotFoundError as error:
        parser.error(str(error))

    settings = Settings(options.peer, options.peer_avx2, options.threads, options.rounds)
    print(
        f"edgequant {edgequant.__version__}, {edgequant.current_path()}, {options.threads} threads"
    )
    rows: list[Row] = []
    for name in options.only:
        # The two builds of ggml share library names, so they cannot share a process.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            rows += process.submit(suites.run, name, settings).result()
    print_table(
        "Targets",
        ["Work", "Target", "Measured", "Result"],
        [[row.work, row.target, row.measured, row.verdict] for row in rows],
    )
    return 1 if any(row.met is False for row in rows) else 0


if __name__ == "__main__":
    sys.exit(main())
