"""Whether the one riscv64 wheel gives the same logits on every kind of core."""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import gguf
import numpy as np

from ..kernels.models import EXAMPLE
from ..kernels.report import Row

PATHS = {"rv64gc": "reference", "rvv-256": "rvv", "spacemit-x60": "ime1", "spacemit-a100": "ime2"}
# The root mean square of the difference, over the logits' standard deviation. Paths add in
# different orders, and a last digit can flip the rounding of an 8-bit activation later on.
BOUND = 0.08


def compare(wheel: Path, model: Path) -> Iterator[Row]:
    """Each CPU model against the host's own edgequant."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(shutil.copytree(EXAMPLE, name, dirs_exist_ok=True))
        shutil.copytree(Path(gguf.__file__).parent, folder / "gguf")  # pure Python; Debian lacks it
        script = shutil.copy(Path(__file__).with_name("on_target.py"), folder)

        def run(*python: str) -> tuple[str, np.ndarray]:
            command = [*python, str(script), str(model), str(folder / "logits.npy")]
            path = subprocess.check_output(command, text=True).strip()
            return path, np.load(folder / "logits.npy")

        _, expected = run(sys.executable)
        for cpu, wanted in PATHS.items():
            print(f"running {model.name} on {cpu}", file=sys.stderr)
            setup = (f"--install={wheel}", "--package=python3-numpy", "--package=python3-yaml")
            crossdock = (sys.executable, "-m", "crossdock")
            path, logits = run(*crossdock, "run", f"--cpu={cpu}", *setup, "--", "python")
            distance = (np.sqrt(((logits - expected) ** 2).mean(1)) / expected.std(1)).max()
            met = bool(distance <= BOUND) and path == wanted
            yield Row(
                f"{model.stem} on {cpu}",
                f"{wanted}, within {BOUND}",
                f"{path}, {distance:.2g}",
                met,
            )
