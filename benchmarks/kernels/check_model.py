"""Check the example model against llama.cpp, and on released wheels under QEMU."""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

import edgequant

from .llama_cpp import LlamaCpp
from .models import EXAMPLE, SMOLLM2_FORMATS, example, random_model, smollm2
from .report import Row, print_table

TEXT = (
    "The capital of France is Paris, and the capital of Italy is Rome. Both cities stand on rivers,"
    " and both were old long before anybody thought of building a railway between them. A traveller"
    " who leaves one in the morning can now have dinner in the other."
)
PROMPT, ANSWER = "Monday, Tuesday,", " Wednesday, Thursday"
CONTEXT, THREADS, DECODED = 256, 2, 8
# The standard deviation of the logits' difference, over that of the logits: a shift of them all
# changes no probability. Both sides round activations to 8 bits, and a last-digit difference early
# on flips such roundings later, so llama.cpp with and without flash attention is 0.035 apart.
BOUND = 0.06
OPERATORS = {"get_rows", "rms_norm", "matmul", "rope", "set_rows", "attention", "glu"}  # no "add"
EMULATED = {  # a CPU model, its wheel's architecture and the path that it must take
    "rvv-256": ("riscv64", "rvv"),
    "cortex-a76": ("aarch64", "neon-dotprod"),
}


def _logits(model: Any, tokens: Sequence[int]) -> NDArray[np.float32]:
    """After a prompt, and after each of the last tokens, fed one at a time."""
    model.position = 0
    batches = [tokens[:-DECODED], *([token] for token in tokens[-DECODED:])]
    return np.array([model.feed(batch) for batch in batches])


def _distance(ours: NDArray[np.float32], theirs: NDArray[np.float32]) -> float:
    return float(((ours - theirs).std(1) / theirs.std(1)).max())


def _kernels(work: str, steps: Iterable[Sequence[Any]], path: str, formats: set[str]) -> Row:
    operators, used, paths = map(set, zip(*steps, strict=True))
    found = f"{' '.join(sorted(used - {None}))} on {' '.join(map(str, paths))}"
    met = (operators, used - {None}, paths) == (OPERATORS, formats, {path})
    return Row(f"{work}: kernels", f"all on {path}, adds fused", found, met)


def against_llama_cpp(
    peer: Path, file: Path, tokens: list[int], formats: set[str]
) -> Iterator[Row]:
    theirs = _logits(LlamaCpp(peer, file, CONTEXT, THREADS), tokens)
    model = example(file, CONTEXT, THREADS)
    for path in edgequant.usable_paths():
        edgequant.use_path(path)
        distance, work = _distance(_logits(model, tokens), theirs), f"{file.stem}, {path}"
        yield Row(f"{work}: logits", f"within {BOUND}", f"{distance:.4f}", distance <= BOUND)
        yield _kernels(work, model.recorded(1).operators.steps(), path, formats)
    edgequant.use_path(None)
    wrong = example(file, CONTEXT, THREADS)
    wrong.rope_base /= 10
    distance = _distance(_logits(wrong, tokens), theirs)
    yield Row(
        f"{file.stem}, a wrong rope base", f"beyond {BOUND}", f"{distance:.4f}", distance > BOUND
    )


def emulate(cpu: str, wheel: Path, file: Path, ids: Sequence[int], count: int) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        # gguf is pure Python, and Debian lacks it.
        shutil.copytree(EXAMPLE, folder, dirs_exist_ok=True)
        shutil.copytree(Path(gguf.__file__).parent, Path(folder, "gguf"))
        command = [sys.executable, "-m", "crossdock", "run", f"--cpu={cpu}", f"--install={wheel}"]
        command += ["--package=python3-numpy", "--package=python3-yaml", "--", "python"]
        command += [f"{folder}/greedy.py", str(file), *map(str, ids), f"--tokens={count}"]
        return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def check(peer: Path, wheels: dict[str, Path]) -> Iterator[Row]:
    stored = edgequant.load(smollm2("Q4_0")).metadata["tokenizer.huggingface.json"]
    tokenizer = Tokenizer.from_str(stored).compile()
    for format in SMOLLM2_FORMATS:
        yield from against_llama_cpp(peer, smollm2(format), tokenizer.encode(TEXT).ids, {format})
    all_formats = {name for name in edgequant.FORMATS if name.startswith("Q")}
    yield from against_llama_cpp(peer, random_model(), list(range(0, 300, 7)), all_formats)
    prompt, answer = (tokenizer.encode(text).ids for text in (PROMPT, ANSWER))
    for cpu, wheel in wheels.items():
        result = emulate(cpu, wheel, smollm2("Q4_0"), prompt, len(answer))
        text, work = tokenizer.decode(result["tokens"]), f"smollm2-Q4_0, emulated {cpu}"
        yield Row(f"{work}: {PROMPT!r}", repr(ANSWER), repr(text), text == ANSWER)
        yield _kernels(work, result["kernels"], EMULATED[cpu][1], {"Q4_0"})


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", type=Path, required=True, help="a venv with llama-cpp-python")
    parser.add_argument("--release", type=Path, required=True, help="a folder such as dist/b42")
    options = parser.parse_args()
    wheels = {}
    for cpu, (machine, _) in EMULATED.items():
        pattern = f"edgequant-*manylinux*_{machine}.whl"
        if not (found := list(options.release.glob(pattern))):
            parser.error(f"{options.release} has no {pattern}")
        wheels[cpu] = found[0]
    rows = list(check(options.peer, wheels))
    lines = [[row.work, row.target, row.measured, row.verdict] for row in rows]
    print_table("The example model", ["Check", "Expected", "Found", "Result"], lines)
    return 0 if all(row.met for row in rows) else 1


if __name__ == "__main__":
    sys.exit(main())
