"""Extension modules for each Python and architecture, each in a build of its own."""

import json

import pytest
from tests.support.modules import empty_project, with_module, with_rows

from crossdock.hardware.architectures import ARCHES

# The sizes that Python's headers state have to be the compiler's.
SIZES = (
    '_Static_assert(SIZEOF_LONG == sizeof(long) && SIZEOF_TIME_T == sizeof(time_t), "sizes");'
    "if (PyLong_AsLongLong(PyLong_FromLongLong(1LL << 40)) != 1LL << 40) abort();"
)


@pytest.fixture
def demo(tmp_path):
    project = empty_project(tmp_path / "demo")
    with_module(project, "core", SIZES)
    return project


def test_a_cp315_wheel_and_an_archive_run_on_every_architecture(demo):
    demo.write("main.c", "int main(void) { return 0; }")
    program = "add_executable(tool main.c)\ninstall(TARGETS tool COMPONENT tool EXCLUDE_FROM_ALL)"
    with_module(demo, "core", SIZES, program)
    settings = "python: 3.15, components: {archive: tool}, smoke: {archive: bin/tool}"
    with_rows(demo, *(f"{{id: {name}, platform: linux-{name}, {settings}}}" for name in ARCHES))
    demo.crossdock("release")
    for name, row in demo.manifest()["targets"].items():
        arch = ARCHES[name]
        floor = arch.glibc.replace(".", "_")
        assert (
            row["files"][1]["name"] == f"demo-1.0-cp315-cp315-manylinux_{floor}_{arch.machine}.whl"
        )
        assert row["verified"] == ("native" if name == "x64" else "emulated")
        loaded = {binary for check in row["checks"] for binary in check["loaded"]}
        assert loaded == {"bin/tool", f"demo/core.cpython-315-{arch.triplet}.so"}


def test_a_rows_wheels_are_chosen_cached_and_failed_apart(demo):
    """3.10 is also the oldest Python that the scripts in python/guest/ have to run in."""
    with_module(demo, "core", '\n#if PY_MINOR_VERSION == 13\n#error "not for 3.13"\n#endif\n')
    row = "{id: x64, platform: linux-x64, artifacts: wheel, python: [%s], smoke: {cpus: x86-64}}"
    with_rows(demo, row % "3.10, 3.13, 3.14t")
    [planned] = json.loads(demo.crossdock("plan", "--json", "--python", "3.14t"))["rows"]
    assert planned["files"] == ["demo-1.0-cp314-cp314t-manylinux_2_17_x86_64.whl"]
    assert "have 3.10, 3.13, 3.14t" in demo.crossdock("release", "--python", "3.12", expect=2)

    demo.crossdock("release", "--python", "3.10")
    demo.crossdock("build", "--python", "3.14t")
    demo.crossdock("smoke", "--python", "3.14t")
    checks = demo.manifest()["targets"]["x64"]["checks"]
    assert [check["python"] for check in checks] == ["3.10", "3.14t"]
    refusal = demo.crossdock("publish", "--index", "http://127.0.0.1:9/", "--dry-run", expect=2)
    assert "x64 is not built and run for Python 3.13" in refusal

    printed = demo.crossdock("release", expect=1)
    assert "x64@3.10: build: unchanged" in printed
    assert printed.count(" failed:\n") == 1
    assert "repeat: crossdock release --only x64 --python 3.13\n" in printed
    version = ("--python", "3.14t", "--", "python", "-c", "import sys; print(sys.abiflags)")
    assert demo.crossdock("run", "--cpu", "host", *version).endswith("t\n")
