"""edgequant's rows for other systems, from this repository's own matrix, used as shipped."""

import re
import shlex
import shutil

import gguf
import numpy as np
import pytest
from tests.support.compilers import cmake_environment
from tests.support.projects import FIXTURES, copy_of_the_repository, shell

from crossdock.fetch import debian, packaged
from crossdock.formats import archive
from crossdock.formats.binary import read
from crossdock.plan import make_plan
from crossdock.systems import host_platform

pytestmark = pytest.mark.slow

# Each row, and the CPU model that can run it here.
ROWS = {"ubuntu-s390x": "s390x", "win-cpu-x64": "wine", "macos-arm64": None}
ON_BIG_ENDIAN = """
import sys, numpy as np, edgequant
assert sys.byteorder == "big"
known = np.load("known.npz")
for name, weights in edgequant.load("model.gguf").items():
    assert np.array_equal(weights.dequantize(), known[name]), name
    error = edgequant.matmul(known["x"], weights) - known["x"] @ known[name].T
    assert np.abs(error).max() < 0.02 * np.abs(known["x"] @ known[name].T).max(), name
    print("read", name)
"""


def pkg_config():
    arch = host_platform().arch.debian
    if found := shutil.which("pkg-config"):
        return [found]
    root = debian.unpacked("pkg-config", arch, ["pkgconf-bin"], debian.OLDSTABLE)
    loader = next(root.glob("lib/*-linux-gnu/ld*.so.?"))
    search = f"{loader.parent}:{root}/usr/lib/{loader.parent.name}"
    return [loader, "--library-path", search, root / "usr/bin/pkgconf"]


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    project = copy_of_the_repository(tmp_path_factory.mktemp("kernels"))
    # Past 255, where Mach-O's version fields end.
    project.crossdock("release", "--tag", "b11070", "--only", ",".join(ROWS))
    return project


@pytest.mark.parametrize("finder", ["cmake", "pkg-config"])
@pytest.mark.parametrize("row_id", ROWS)
def test_a_program_builds_against_a_moved_copy(released, tmp_path, row_id, finder):
    [row] = make_plan(released.root / "matrix.yaml", "b11070").select([row_id])
    unpacked = archive.unpack(released.root / "dist/b11070" / row.archive, tmp_path / "unpacked")
    moved = unpacked.rename(tmp_path / "moved elsewhere")
    assert (moved / "LICENSE").is_file()
    toolchain, source = cmake_environment(row.system, tmp_path), FIXTURES / "consumer"
    program = moved / "bin" / f"consumer{'.exe' * (row_id == 'win-cpu-x64')}"
    if finder == "cmake":
        defines = {
            "CMAKE_FIND_ROOT_PATH": moved,
            "CMAKE_MAKE_PROGRAM": packaged.ninja(),
            "CMAKE_RUNTIME_OUTPUT_DIRECTORY": program.parent,
        }
        options = [f"-D{name}={value}" for name, value in defines.items()]
        configure = (packaged.cmake(), "-GNinja", "-S", source, "-B", tmp_path / "build")
        shell(*configure, *options, env=toolchain)
        shell(packaged.cmake(), "--build", tmp_path / "build")
    else:
        env = {"PKG_CONFIG_LIBDIR": str(moved / "lib/pkgconfig")}
        flags = shlex.split(shell(*pkg_config(), "--cflags", "--libs", "edgequant", env=env))
        flags += ["-Wl,-rpath,$ORIGIN/../lib"] * (row_id == "ubuntu-s390x")
        shell(toolchain["CC"], source / "main.c", *flags, "-o", program)
    assert any("edgequant" in name for name in read(program).needed)
    if cpu := ROWS[row_id]:
        assert "linked to 0.1.11070" in released.crossdock("run", "--cpu", cpu, "--", program)


def test_the_windows_wheel_multiplies_numpy_arrays_on_threads(released):
    [wheel] = released.root.glob("dist/b11070/*win_amd64.whl")
    script = (
        "import edgequant as e, numpy as np; w = e.quantize(np.ones((512, 512)), 'Q8_0');"
        "print('sums', np.unique(e.matmul(np.ones((64, 512)), w, threads=2).round()))"
    )
    command = ("run", "--cpu", "wine", "--install", wheel, "--", "python", "-c", script)
    assert "sums [512.]" in released.crossdock(*command)


def test_big_endian_reads_an_ordinary_gguf_file(released):
    random = np.random.default_rng(1)
    known = {"x": random.standard_normal((3, 256), np.float32)}
    writer = gguf.GGUFWriter(released.root / "model.gguf", "test")
    for name in ("F32", "F16", "BF16", "Q4_0", "Q5_1", "Q8_0", "Q4_K", "Q6_K"):
        kind = gguf.GGMLQuantizationType[name]
        if name.endswith("_K"):
            # gguf cannot quantize to these. Bytes under 0x40 make finite scales.
            blocks = random.integers(0, 0x40, (5, gguf.GGML_QUANT_SIZES[kind][1]), np.uint8)
        else:
            blocks = gguf.quantize(random.standard_normal((5, 256), np.float32), kind)
        known[name] = gguf.dequantize(blocks, kind)
        writer.add_tensor(name, blocks, raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    np.savez(released.root / "known.npz", **known)
    (released.root / "gguf").symlink_to(gguf.__path__[0])
    [wheel] = released.root.glob("dist/b11070/*s390x.whl")
    setup = ("--cpu", "s390x", "--install", wheel, "--package", "python3-yaml")
    assert (
        released.crossdock("run", *setup, "--", "python", "-c", ON_BIG_ENDIAN).count("read ") == 8
    )


@pytest.mark.parametrize(
    ("row_id", "missing"),
    [("macos-arm64-kleidiai", "no KleidiAI path"), ("openeuler-x86", "no Ascend back end")],
)
def test_enabling_a_disabled_row_names_what_is_missing(tmp_path, row_id, missing):
    project = copy_of_the_repository(tmp_path)
    matrix = (tmp_path / "matrix.yaml").read_text()
    project.write("matrix.yaml", re.sub(r"( +)disabled:\n(\1 .*\n)+", "", matrix))
    assert missing in project.crossdock("build", "--tag", "b1", "--only", row_id, expect=1)
