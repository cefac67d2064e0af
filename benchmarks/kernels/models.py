"""The example's forward pass, and the files that it runs on."""

import importlib
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
EXAMPLE = ROOT / "examples" / "llama"
SMOLLM2_FORMATS = ("Q4_0", "Q8_0")


def _made(name: str, script: str, *options: str) -> Path:
    """A file in build/models, which a script of the example writes on first use."""
    path = ROOT / "build" / "models" / name
    if not path.exists():
        unfinished = path.with_suffix(f".{os.getpid()}")
        subprocess.run([sys.executable, EXAMPLE / script, unfinished, *options], check=True)
        unfinished.replace(path)
    return path


def smollm2(format: str) -> Path:
    return _made(f"smollm2-{format}.gguf", "convert.py", "--format", format)


def random_model() -> Path:
    return _made("random.gguf", "random_model.py")


def example(model: Path, context: int, threads: int) -> Any:
    sys.path.append(str(EXAMPLE))
    return importlib.import_module("llama").Llama(model, context, threads)
