"""The two install components, used as their consumers would."""

import building
import pytest
from building import CMAKE, run


def install(component, prefix):
    run(CMAKE, "--install", building.build("release"), "--component", component, "--prefix", prefix)
    return prefix


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    folder = tmp_path_factory.mktemp("archive")
    return install("archive", folder / "installed").rename(folder / "moved")


def test_the_wheel_component_is_one_real_file(tmp_path):
    (file,) = (file for file in install("wheel", tmp_path).rglob("*") if not file.is_dir())
    assert file == tmp_path / "edgequant/libedgequant.so"
    assert not file.is_symlink()


def test_the_moved_program_runs(archive):
    assert (archive / "lib/libedgequant.so").is_symlink()
    assert "path: " in run(archive / "bin/edgequant", "info").stdout


def test_no_file_holds_a_build_path(archive):
    for file in archive.rglob("*"):
        assert file.is_dir() or bytes(building.SOURCE) not in file.read_bytes(), file


def test_the_readmes_c_example_builds_with_the_cmake_package(archive, tmp_path):
    readme = (building.SOURCE / "README.md").read_text()
    (tmp_path / "main.c").write_text(readme.split("```c\n")[1].split("```")[0])
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.20)\nproject(user C)\n"
        "find_package(edgequant REQUIRED)\nadd_executable(user main.c)\n"
        "target_link_libraries(user edgequant::edgequant)\n"
    )
    options = [*building.GENERATOR, f"-DCMAKE_PREFIX_PATH={archive}"]
    run(CMAKE, "-S", tmp_path, "-B", tmp_path / "build", *options)
    run(CMAKE, "--build", tmp_path / "build")
    assert run(tmp_path / "build/user").stdout == "32 0\n"


def test_the_readmes_python_example_runs():
    readme = (building.SOURCE / "README.md").read_text()
    example = readme.split("```python\n")[1].split("```")[0]
    assert building.python("-c", example).stdout == "(8, 1024) float32\n"
