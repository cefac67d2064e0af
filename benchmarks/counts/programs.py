"""The two libraries behind the driver, each built by crossdock for every CPU that is counted."""

import json
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

HERE = Path(__file__).parent
REPOSITORY = HERE.parents[1]
# For each CPU model, our row in matrix.yaml and its architecture.
ROWS = {
    "spacemit-x60": ("ubuntu-riscv64-spacemit", "riscv64"),
    "cortex-a76": ("ubuntu-arm64", "aarch64"),
    "neoverse-n2": ("ubuntu-arm64", "aarch64"),
}


def with_ggml(cpu: str, llama: Path, work: Path) -> Path:
    project = work / "peer"
    shutil.copytree(llama / "ggml", project / "ggml", dirs_exist_ok=True)
    shutil.copytree(REPOSITORY / "packaging", project / "packaging", dirs_exist_ok=True)
    ours = (HERE / name for name in ("CMakeLists.txt", "matrix.yaml", "driver.h", "with_ggml.c"))
    for path in (llama / "LICENSE", *ours):
        shutil.copy(path, project)
    return _build(project, cpu, work / f"ggml-{cpu}", "--tag", "b1") / "bin/with_ggml"


def with_edgequant(cpu: str, work: Path) -> Path:
    row, arch = ROWS[cpu]
    top = _build(REPOSITORY, row, work / f"edgequant-{cpu}")
    program = top / "bin/with_edgequant"
    compiler = [sys.executable, "-m", "ziglang", "cc", "-target", f"{arch}-linux-gnu.2.31", "-O2"]
    library = [f"-I{top}/include", f"-L{top}/lib", "-ledgequant", "-Wl,-rpath,$ORIGIN/../lib"]
    source = str(HERE / "with_edgequant.c")
    subprocess.run([*compiler, source, *library, "-o", str(program)], check=True)
    return program


def _build(project: Path, row: str, out: Path, *options: str) -> Path:
    """The top folder of the row's unpacked archive."""
    shutil.rmtree(out, ignore_errors=True)
    command = [sys.executable, "-m", "crossdock", "build", "--only", row, "--out", str(out)]
    if subprocess.run([*command, *options], cwd=project, stdout=2).returncode:
        sys.exit(f"{row} did not build")
    manifest = next(out.glob("*/manifest.json"))
    files = json.loads(manifest.read_text())["targets"][row]["files"]
    name = next(file["name"] for file in files if file["kind"] == "archive")
    with tarfile.open(manifest.parent / name) as archive:
        archive.extractall(out / "unpacked", filter="data")
    return next((out / "unpacked").iterdir())
