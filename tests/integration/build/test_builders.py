"""Plain CMake, the machine's own compiler, and a row's own commands."""

import json
import tarfile

import pytest
from cyclonedx.schema import SchemaVersion
from cyclonedx.validation.json import JsonStrictValidator
from tests.support.projects import Project, shell

from crossdock.fetch import python_env


def members(path):
    with tarfile.open(path) as tar:
        return sorted(member.name.partition("/")[2] for member in tar if not member.isdir())


def test_cxx_objects_and_exceptions_cross_between_a_program_and_its_library(tmp_path):
    project = Project.create(tmp_path / "shapes", "shapes")
    project.crossdock("init")
    project.commit()
    project.crossdock("release", "--only", "linux-riscv64")
    assert project.manifest("b2")["targets"]["linux-riscv64"]["verified"] == "not-run"
    archive = project.root / "dist/b2/shapes-b2-bin-linux-riscv64.tar.gz"
    bundled = ["lib/libc++_shared.so", "lib/libshape.so", "licenses/libc++/copyright"]
    assert members(archive)[-3:] == bundled
    sbom = (archive.parent / "shapes-b2.cdx.json").read_text()
    assert JsonStrictValidator(SchemaVersion.V1_6).validate_str(sbom) is None
    needs = {entry["ref"]: entry.get("dependsOn") for entry in json.loads(sbom)["dependencies"]}
    runtimes = {name.partition("@")[0] for name in needs[archive.name]}
    assert runtimes == {"compiler-rt", "glibc", "libc++", "libc++abi", "libgcc"}
    shell("tar", "xf", archive, cwd=tmp_path)
    assert 'LIBRARIES "-lm"' in (tmp_path / "shapes-b2/cmake/shapes.cmake").read_text()
    printed = project.crossdock("run", "--cpu", "rv64gc", tmp_path / "shapes-b2/bin/shapes")
    assert printed == "a square of area 2.25\ntoo far, no blob, no name\n"

    project.replace("main.cpp", '"too far, no', '"too near, no')
    assert "ctest exited" in project.crossdock("build", "--only", "linux-riscv64", expect=1)


def test_init_overwrites_nothing(tmp_path):
    project = Project.create(tmp_path / "shapes", "shapes")
    project.write("noxfile.py", "mine")
    assert "kept noxfile.py" in project.crossdock("init", "--from", "git+https://example.org/c@1a")
    workflow = project.root / ".github/workflows/release.yml"
    assert "crossdock @ git+https://example.org/c@1a" in workflow.read_text()
    project.write("matrix.yaml", "edited")
    assert "wrote" not in project.crossdock("init")
    assert [(project.root / n).read_text() for n in ("noxfile.py", "matrix.yaml")] == [
        "mine",
        "edited",
    ]


@pytest.mark.slow
def test_cuda_compiles_with_the_machines_compiler_and_ships_its_runtime_apart(tmp_path):
    parts = ("nvidia-cuda-nvcc", "nvidia-cuda-runtime", "nvidia-cuda-crt", "nvidia-nvvm")
    python = python_env.environment([f"{name}==13.0.*" for name in (*parts, "nvidia-cuda-cccl")])
    [cuda] = python.parent.parent.glob("lib/*/site-packages/nvidia/cu13")
    project = Project.create(tmp_path / "cuda", "cuda")
    assert "CUDA_HOME is not set" in project.crossdock("release", env={"CUDA_HOME": ""}, expect=2)
    project.crossdock("release", env={"CUDA_HOME": str(cuda)})
    folder = project.root / "dist/b1"
    assert members(folder / "scale-b1-bin-cuda-13-x64.tar.gz") == ["LICENSE", "lib/libscale.so"]
    assert members(folder / "cudart-scale-b1-bin-cuda-13-x64.tar.gz") == ["lib/libcudart.so.13"]
    assert "[CUDA 13 libraries](cudart-" in (folder / "NOTES.md").read_text()

    project.replace("matrix.yaml", "folder: lib", "folder: elsewhere")
    assert "needs libcudart.so.13" in project.crossdock(
        "build", env={"CUDA_HOME": str(cuda)}, expect=1
    )


def test_commands_make_an_asset_that_has_nothing_to_run(project):
    row = "id: ui, platform: any, artifacts: archive, archive-name: '{name}-{tag}-ui.tar.gz'"
    project.write("ui/index.html", "<p>Hello")
    project.set_rows(f"{{{row}, builder: command, commands: 'cp ui/index.html {{output}}'}}")
    project.commit()
    project.crossdock("release")
    assert members(project.root / "dist/b2/summer-b2-ui.tar.gz") == ["LICENSE", "index.html"]
    assert "verified" not in project.manifest("b2")["targets"]["ui"]

    project.replace("matrix.yaml", "{output}", "elsewhere.html")
    assert "the commands left no file" in project.crossdock("release", expect=1)


def test_a_wheels_library_is_given_an_rpath_to_its_sibling(project):
    settings = "artifacts: wheel, defines: {FAULT: unreached-sibling}, smoke: {cpus: x86-64}"
    project.set_rows(f"{{id: x64, platform: linux-x64, {settings}}}")
    assert "ran on x86-64" in project.crossdock("release")
