"""examples/b11070 against the names and links of llama.cpp's own release."""

import json
import re
import shutil

import pytest
from tests.support import releases
from tests.support.projects import REPOSITORY, Project

from crossdock.plan import make_plan
from crossdock.render.notes import render_notes

EXAMPLE = REPOSITORY / "examples/b11070"
UPSTREAM = "https://github.com/ggml-org/llama.cpp"
# `<name>` is a link to that asset, and `~` is the upstream repository.
DOWNLOADS = """\
**macOS/iOS:**
- [macOS Apple Silicon (arm64)]<llama-b11070-bin-macos-arm64.tar.gz>
- macOS Apple Silicon (arm64, KleidiAI enabled) [DISABLED](~/pull/23780) - not built upstream
- [macOS Intel (x64)]<llama-b11070-bin-macos-x64.tar.gz>
- [iOS XCFramework]<llama-b11070-xcframework.zip>

**Linux:**
- [Ubuntu x64 (CPU)]<llama-b11070-bin-ubuntu-x64.tar.gz>
- [Ubuntu arm64 (CPU)]<llama-b11070-bin-ubuntu-arm64.tar.gz>
- [Ubuntu s390x (CPU)]<llama-b11070-bin-ubuntu-s390x.tar.gz>
- [Ubuntu x64 (Vulkan)]<llama-b11070-bin-ubuntu-vulkan-x64.tar.gz>
- [Ubuntu arm64 (Vulkan)]<llama-b11070-bin-ubuntu-vulkan-arm64.tar.gz>
- [Ubuntu x64 (CUDA 12)]<llama-b11070-bin-ubuntu-cuda-12.8-x64.tar.gz> - \
[CUDA 12.8 libraries]<cudart-llama-b11070-bin-ubuntu-cuda-12.8-x64.tar.gz>
- [Ubuntu x64 (CUDA 13)]<llama-b11070-bin-ubuntu-cuda-13.4-x64.tar.gz> - \
[CUDA 13.4 libraries]<cudart-llama-b11070-bin-ubuntu-cuda-13.4-x64.tar.gz>
- [Ubuntu arm64 (CUDA 13)]<llama-b11070-bin-ubuntu-cuda-13.4-arm64.tar.gz> - \
[CUDA 13.4 libraries]<cudart-llama-b11070-bin-ubuntu-cuda-13.4-arm64.tar.gz>
- [Ubuntu x64 (ROCm 10.0)]<llama-b11070-bin-ubuntu-rocm-10.0-x64.tar.gz>
- [Ubuntu x64 (OpenVINO)]<llama-b11070-bin-ubuntu-openvino-2026.4-x64.tar.gz>
- [Ubuntu x64 (SYCL FP32)]<llama-b11070-bin-ubuntu-sycl-fp32-x64.tar.gz>
- [Ubuntu x64 (SYCL FP16)]<llama-b11070-bin-ubuntu-sycl-fp16-x64.tar.gz>
- [Linux arm64 (Snapdragon: CPU, Adreno GPU, Hexagon NPU)]\
<llama-b11070-bin-linux-arm64-snapdragon.tar.gz> - \
[setup guide](~/blob/master/docs/backend/snapdragon/linux.md)

**Android:**
- [Android arm64 (CPU)]<llama-b11070-bin-android-arm64.tar.gz>
- [Android arm64 (Snapdragon: CPU, Adreno GPU, Hexagon NPU)]\
<llama-b11070-bin-android-arm64-snapdragon.tar.gz> - \
[setup guide](~/blob/master/docs/backend/snapdragon/README.md)

**Windows:**
- [Windows x64 (CPU)]<llama-b11070-bin-win-cpu-x64.zip>
- [Windows arm64 (CPU)]<llama-b11070-bin-win-cpu-arm64.zip>
- [Windows arm64 (OpenCL Adreno)]<llama-b11070-bin-win-opencl-adreno-arm64.zip>
- [Windows x64 (CUDA 12)]<llama-b11070-bin-win-cuda-12.4-x64.zip> - \
[CUDA 12.4 DLLs]<cudart-llama-bin-win-cuda-12.4-x64.zip>
- [Windows x64 (CUDA 13)]<llama-b11070-bin-win-cuda-13.4-x64.zip> - \
[CUDA 13.4 DLLs]<cudart-llama-bin-win-cuda-13.4-x64.zip>
- [Windows arm64 (CUDA 13)]<llama-b11070-bin-win-cuda-13.4-arm64.zip> - \
[CUDA 13.4 DLLs]<cudart-llama-bin-win-cuda-13.4-arm64.zip>
- [Windows x64 (Vulkan)]<llama-b11070-bin-win-vulkan-x64.zip>
- [Windows x64 (OpenVINO)]<llama-b11070-bin-win-openvino-2026.4-x64.zip>
- [Windows x64 (SYCL)]<llama-b11070-bin-win-sycl-x64.zip>
- [Windows x64 (ROCm 10.0)]<llama-b11070-bin-win-rocm-10.0-x64.zip>

**openEuler:**
- [DISABLED](~/pull/23705) - not built upstream
- openEuler x86 (310p)
- openEuler x86 (910b, ACL Graph)
- openEuler aarch64 (310p)
- openEuler aarch64 (910b, ACL Graph)

**UI:**
- [UI]<llama-b11070-ui.tar.gz>
"""
ASSET = re.compile(r"<(\S+)>")


@pytest.fixture
def llama(tmp_path):
    return Project(shutil.copytree(EXAMPLE, tmp_path / "llama.cpp"))


def test_it_is_under_200_lines():
    assert len((EXAMPLE / "matrix.yaml").read_text().splitlines()) < 200


def test_the_plan_has_exactly_the_releases_files(llama):
    rows = json.loads(llama.crossdock("plan", "--json", "--tag", "b11070"))["rows"]
    assert [name for row in rows for name in row["files"]] == ASSET.findall(DOWNLOADS)


def test_the_notes_have_its_download_section(llama, tmp_path, monkeypatch):
    monkeypatch.setenv("GITHUB_REPOSITORY", "ggml-org/llama.cpp")
    plan = make_plan(llama.root / "matrix.yaml", "b11070")
    manifest = plan.empty_manifest("source")
    for row in plan.select(None):
        labels = [None, *(companion.label for companion in row.row.companions)]
        assets = tuple(
            releases.archive(tmp_path, name).model_copy(update={"label": label})
            for name, label in zip(row.file_names, labels, strict=True)
        )
        manifest.targets[row.id] = (
            row.unbuilt().model_copy(update={"files": assets}).with_checks(())
        )
    expected = ASSET.sub(r"(~/releases/download/b11070/\1)", DOWNLOADS).replace("~", UPSTREAM)
    assert expected in render_notes(manifest, llama.root)


def test_a_row_whose_sdk_is_absent_says_so(llama, tmp_path):
    env = {"ROCM_PATH": "", "VULKAN_SDK": str(tmp_path)}
    plan = llama.crossdock("plan", "--tag", "b11070", env=env)
    assert "rocm-10.0-x64.tar.gz\n    cannot be built here: ROCM_PATH is not set\n" in plan
    assert "VULKAN_SDK" not in plan
    only = ("--only", "ubuntu-rocm-10.0-x64")
    output = llama.crossdock("release", "--tag", "b11070", *only, env=env, expect=2)
    assert "ubuntu-rocm-10.0-x64: ROCM_PATH is not set" in output
