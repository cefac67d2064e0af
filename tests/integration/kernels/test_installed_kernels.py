"""edgequant's Linux rows, from this repository's own matrix, installed with pip as a user would."""

import re
import shlex
import sys

import pytest
from tests.support.projects import REPOSITORY, copy_of_the_repository, shell, slow

from crossdock.fetch import packaged
from crossdock.hardware.architectures import CPUS
from crossdock.python.target_root import target_root
from crossdock.runners.selection import runner_for
from crossdock.support import files
from crossdock.systems import PLATFORMS

AGREES_WITH_GGUF = """
import edgequant, gguf, numpy as np
random = np.random.default_rng(0)
x = random.standard_normal((5, 256))
for name in ("Q4_0", "Q8_0"):
    kind = gguf.GGMLQuantizationType[name]
    blocks = gguf.quantize(random.standard_normal((33, 256), np.float32), kind)
    exact = x @ gguf.dequantize(blocks, kind).astype(np.float64).T
    y = edgequant.matmul(x, edgequant.Tensor(blocks, name, (33, 256)), threads=2)
    assert ((y - exact) ** 2).sum() < 1e-4 * (exact**2).sum(), name
print(edgequant.__version__)
"""


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    project = copy_of_the_repository(tmp_path_factory.mktemp("kernels"))
    rows = "ubuntu-x64,ubuntu-arm64,ubuntu-riscv64-spacemit,sdist"
    project.crossdock("release", "--tag", "b42", "--only", rows)
    return project.root / "dist/simple"


@pytest.mark.parametrize("form", ["wheel", slow("sdist")])
def test_pip_installs_it_and_its_matmul_agrees_with_gguf(index, tmp_path, form):
    python, outside = tmp_path / "venv/bin/python", {"PYTHONPATH": ""}
    shell(packaged.uv(), "venv", "--python", sys.executable, tmp_path / "venv")
    shell(packaged.uv(), "pip", "install", "--python", python, "pip", "gguf")
    if form == "wheel":
        source = ("--isolated", "--only-binary=:all:", "--index-url", index.as_uri(), "edgequant")
    else:
        source = (index.parent / "b42/edgequant-0.1.42.tar.gz",)
    shell(python, "-m", "pip", "install", "--no-cache-dir", *source, env=outside)
    assert shell(python, "-c", AGREES_WITH_GGUF, env=outside) == "0.1.42\n"
    assert "0.1.42" in shell(python, "-m", "edgequant", "info", env=outside)


@pytest.mark.slow
def test_the_readmes_recipe_works_on_a_riscv_root_with_no_compiler(index, tmp_path):
    readme = (REPOSITORY / "native/README.md").read_text()
    apt, *steps = re.search(r"sudo apt install (.*?)\n```", readme, re.DOTALL)[1].splitlines()
    platform = PLATFORMS["linux-riscv64"]
    root = target_root(platform, packages=apt.split())
    assert not [*root.path.glob("usr/bin/*cc"), *root.path.glob("usr/bin/*gcc*")]
    # The board's python3 keeps the name that it is called by, as a real one would.
    start = runner_for(CPUS["rvv-256"], platform, root).command(root.python, called="CALLED")
    script = f'exec {shlex.join(map(str, start))} "$@"'.replace("CALLED", '"$0"')
    programs = files.write_script(tmp_path / "usr/bin/python3", script).parent
    (tmp_path / "usr/lib").symlink_to(root.path / "usr/lib")
    # QEMU maps most paths into the root, but not listxattr's, which ensurepip's copy calls.
    hook = tmp_path / "venv/lib/python3.13/site-packages/qemu.pth"
    files.write_atomically(hook, 'import os; vars(os).pop("listxattr", None)\n')
    steps.append('~/venv/bin/python -c "$PRODUCT"')
    product = (
        "import edgequant as e, numpy as np; w = e.quantize(np.ones((1, 64)), 'Q8_0'); "
        "print('product', round(e.matmul(np.ones(64), w).item()))"
    )
    board = (f"PATH={programs}", f"HOME={tmp_path}", f"PRODUCT={product}")
    recipe = "\n".join(steps).replace("RELEASE_INDEX", index.as_uri())
    output = shell("env", "-i", *board, "PIP_CONFIG_FILE=/dev/null", "/bin/sh", "-ec", recipe)
    assert "rvv: ok" in output
    assert output.endswith("product 64\n")
