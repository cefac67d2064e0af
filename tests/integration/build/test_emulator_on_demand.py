"""A build fetches the emulator only when it runs something."""

import pytest
from tests.support.loopback import Reply, Server

from crossdock.support import files
from crossdock.support.cache import store

ROW = "{id: a, platform: linux-arm64, artifacts: archive}"
PROBE = """
file(WRITE ${CMAKE_BINARY_DIR}/probe.c "#include <stdio.h>\\nint main() { printf(\\"ran\\"); }")
try_run(status built SOURCES ${CMAKE_BINARY_DIR}/probe.c RUN_OUTPUT_VARIABLE said)
file(WRITE "%s" "${said}")
"""


@pytest.fixture
def without_qemu(project, tmp_path):
    """The variables for a cache that has all else that the project needs."""
    project.set_rows(ROW)
    project.commit()
    project.crossdock("build")
    tools = files.fresh_folder(tmp_path / "cache/tools")
    for entry in store.tools().iterdir():
        if entry.is_dir() and not entry.name.startswith("qemu-"):
            (tools / entry.name).symlink_to(entry)
    return {"CROSSDOCK_CACHE": str(tools.parent)}


def add_probe(project, output):
    project.write("CMakeLists.txt", (project.root / "CMakeLists.txt").read_text() + PROBE % output)
    project.commit()


def test_only_a_build_that_probes_needs_the_emulator(project, without_qemu, tmp_path):
    with Server(lambda _: Reply(404)) as mirror:
        env = without_qemu | {"CROSSDOCK_DEBIAN_MIRROR": mirror.url, "no_proxy": "127.0.0.1"}
        project.crossdock("build", env=env)
        assert not mirror.log
        add_probe(project, tmp_path / "said")
        # CMake itself goes on, as if the target lacked a feature.
        assert "cannot get" in project.crossdock("build", env=env, expect=1)


@pytest.mark.slow
def test_a_probe_sees_nothing_of_the_fetch(project, without_qemu, tmp_path):
    add_probe(project, tmp_path / "said")
    project.crossdock("build", env=without_qemu)
    assert (tmp_path / "said").read_text() == "ran"
    assert list((tmp_path / "cache/tools").glob("qemu-*/usr/bin/qemu-aarch64"))
