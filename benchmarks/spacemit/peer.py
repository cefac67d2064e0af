"""Whether llama.cpp's IME1 kernels, which have run on boards, give the right text on our X60."""

import shutil
import subprocess
import sys
from pathlib import Path

from crossdock.manifest import Manifest

from ..kernels.models import ROOT, smollm2
from ..kernels.report import Row
from ..sdists import EXAMPLES, unpack


def release(folder: Path) -> Row:
    unpack("llama-cpp-python", folder)
    # Without its history and ignore rules, the sdist takes in the model.
    shutil.rmtree(folder / ".git", ignore_errors=True)
    (folder / "vendor/llama.cpp/.git").unlink(missing_ok=True)
    shutil.copytree(EXAMPLES / "llama-cpp-python-spacemit", folder, dirs_exist_ok=True)
    shutil.copytree(ROOT / "packaging", folder / "packaging")
    shutil.copy(smollm2("Q4_0"), folder / "model.gguf")
    command = [sys.executable, "-m", "crossdock", "release", "--tag", "b1"]
    passed = not subprocess.run(command, cwd=folder, stdout=sys.stderr).returncode
    found = "see above"
    if passed:
        counts = Manifest.load(folder / "dist/b1").targets["spacemit"].checks[0].counts or {}
        found = f"{counts['matrix-instructions']:,} matrix instructions"
    return Row("llama.cpp on spacemit-x60", "its tokens on x86-64", found, passed)
