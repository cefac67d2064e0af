"""The cibuildwheel builder, with podman and an image made here: `nox -s containers`."""

import pytest
from benchmarks.wheels.images import cibuildwheel_environment

from crossdock.systems import host_platform

pytestmark = pytest.mark.containers


def test_a_wheel_from_a_container_is_audited_and_run_and_saw_nothing_of_the_host(project, tmp_path):
    env = cibuildwheel_environment(host_platform(), tmp_path) | {"SECRET": "1"}
    names = ", ".join(name for name in env if name.startswith("CIBW_"))
    settings = f"builder: cibuildwheel, artifacts: wheel, pass-env: [{names}]"
    project.set_rows(f"{{id: own, platform: {host_platform().name}, {settings}}}")
    project.replace(
        "pyproject.toml", "wheel.packages", 'install.components = ["wheel"]\nwheel.packages'
    )
    look = 'if(EXISTS /host OR DEFINED ENV{SECRET})\nmessage(FATAL_ERROR "saw the host")\nendif()\n'
    project.replace("CMakeLists.txt", "add_library(sum S", f"{look}add_library(sum S")
    project.commit()
    project.crossdock("release", env=env)
    row = project.manifest("b2")["targets"]["own"]
    assert row["files"][0]["name"].startswith("summer-0.3.2-py3-none-manylinux_2_28_")
    assert (row["verified"], "cibuildwheel" in row["tools"]) == ("native", True)

    project.replace("matrix.yaml", "id: own", "id: own, defines: {FAULT: wrong-number}")
    assert "but got 'sum: 5051'" in project.crossdock("release", env=env, expect=1)
