"""After any edits, a release with the cache has the bytes of one without it."""

import random
import shutil
import socket
import time

import pytest
from tests.support.modules import CMAKE, empty_project, with_rows
from tests.support.projects import Project, contents, shell, slow

BUILD = """\
set(LEVEL 1 CACHE STRING "")
file(GLOB parts parts/*.c)
file(COPY data DESTINATION ${CMAKE_BINARY_DIR})
include(generate.cmake OPTIONAL)
add_executable(tool main.c ${parts})
target_compile_options(tool PRIVATE -DLEVEL=${LEVEL})
target_include_directories(tool PRIVATE ${CMAKE_BINARY_DIR} first second OUTSIDE)
install(TARGETS tool)
install(DIRECTORY ${CMAKE_BINARY_DIR}/data DESTINATION share)
"""
MAIN = """\
#include <outside.h>
#include <value.h>
#if __has_include(<maybe.h>)
int maybe = 1;
#endif
int main(int count, char **) { return count * (LEVEL + VALUE + OUTSIDE); }
"""
ROW = "{id: x64, platform: linux-x64, artifacts: archive%s}"


def toggle(project, name, text):
    path = project.root / name
    path.unlink() if path.exists() else project.write(name, text)


def rename(project, n):
    min(project.root.glob("parts/*.c")).rename(project.root / f"parts/{n}.c")


def relink(project, n):
    project.write(f"data/target{n}", "")
    (project.root / "data/link").unlink(missing_ok=True)
    (project.root / "data/link").symlink_to(f"target{n}")


def change_default(project, n):
    lines = (project.root / "CMakeLists.txt").read_text().splitlines()
    lines[2] = f'set(LEVEL {n} CACHE STRING "")'
    project.write("CMakeLists.txt", "\n".join(lines))


def kill_a_run(project, n):
    """Its generator lives on, and keeps writing to where the build was."""
    started = project.root.with_name(f"started{n}")
    header = "${CMAKE_BINARY_DIR}/value.h"
    loop = f"for i in $(seq 50); do echo '#define VALUE 0' >{header}; sleep 0.1; done 2>/dev/null"
    project.write("generate.cmake", f'execute_process(COMMAND sh -c "touch {started}; {loop}")')
    with project.start("build") as run:
        while run.poll() is None and not started.exists():
            time.sleep(0.02)
        run.kill()
    assert started.exists()
    (project.root / "generate.cmake").unlink()


EDITS = [
    lambda project, n: project.write(f"parts/{n}.c", f"int part{n} = {n};"),
    lambda project, n: toggle(project, "data/optional", "words"),
    lambda project, n: toggle(project, "first/value.h", f"#define VALUE {n}"),
    lambda project, n: toggle(project, "second/maybe.h", ""),
    lambda project, n: project.replace("main.c", "count *", "count  *"),
    lambda p, n: toggle(p, "generate.cmake", "configure_file(second/value.h value.h)"),
    lambda project, n: project.write("../outside/outside.h", f"#define OUTSIDE {n}"),
    rename,
    relink,
    change_default,
    kill_a_run,
]


@pytest.fixture
def demo(tmp_path):
    project = empty_project(tmp_path / "demo")
    project.write("CMakeLists.txt", CMAKE + BUILD.replace("OUTSIDE", str(tmp_path / "outside")))
    project.write("main.c", MAIN)
    project.write("parts/0.c", "int first = 1;")
    project.write("data/kept", "")
    project.write("second/value.h", "#define VALUE 1")
    project.write("../outside/outside.h", "#define OUTSIDE 1")
    return project


@pytest.mark.parametrize(("seed", "build_type"), [(1, "Release"), slow(2, "Debug")])
def test_after_any_edits(demo, tmp_path, seed, build_type):
    with_rows(demo, ROW % f", defines: {{CMAKE_BUILD_TYPE: {build_type}}}")
    demo.crossdock("build")
    edits = random.Random(seed).sample(EDITS, len(EDITS))
    for n, edit in enumerate(edits, start=10):
        edit(demo, n)
        if demo.git("status", "--porcelain"):
            demo.commit()
        demo.crossdock("build", "--out", tmp_path / f"warm{n}")
        if n % 2 == seed % 2:
            continue
        cold = Project(shutil.copytree(demo.root, tmp_path / f"copy{n}", symlinks=True))
        cold.crossdock("build", "--out", tmp_path / f"cold{n}")
        assert contents(tmp_path / f"warm{n}") == contents(tmp_path / f"cold{n}"), edit


@pytest.mark.parametrize(
    "reading",
    [
        "install(FILES {0}/words DESTINATION share)",
        "install(FILES linked DESTINATION share RENAME words)\n"
        "execute_process(COMMAND cp -L linked copy WORKING_DIRECTORY ${{CMAKE_SOURCE_DIR}})",
        "file(GLOB all {0}/new*)\nif(all)\n"
        "file(WRITE ${{CMAKE_BINARY_DIR}}/data/words two)\nendif()",
    ],
    ids=["by its path", "through a link", "by a listing"],
)
def test_what_a_build_read_outside_its_source_is_in_its_key(demo, tmp_path, reading):
    demo.write("../outside/words", "one")
    (demo.root / "linked").symlink_to(tmp_path / "outside/words")
    demo.write(
        "generate.cmake", reading.format(tmp_path / "outside").replace("FILES linked", "FILES copy")
    )
    with_rows(demo, ROW % "")
    demo.crossdock("build")
    assert "build: unchanged" in demo.crossdock("build")
    demo.write("../outside/new" if "GLOB" in reading else "../outside/words", "two")
    demo.crossdock("build")
    archive = demo.root / "dist/b1/demo-b1-bin-x64.tar.gz"
    assert shell("tar", "xOf", archive, "--wildcards", "*/words") == "two"


def test_a_build_that_used_the_network_is_not_reused(demo):
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        port = unanswered.getsockname()[1]
        demo.write("generate.cmake", f"file(DOWNLOAD http://127.0.0.1:{port}/ STATUS ignored)")
        with_rows(demo, ROW % "")
        demo.crossdock("build")
        assert "unchanged" not in demo.crossdock("build")
