"""What a build can ask git, and how what it installs becomes an archive."""

import os

import pytest
from tests.support.modules import CMAKE, empty_project, with_rows
from tests.support.projects import Project, shell

from crossdock.fetch import packaged
from crossdock.formats import archive

ROW = "{id: x64, platform: linux-x64, artifacts: archive}"
ASKS_GIT = """\
git submodule update --init --recursive
git rev-list --count HEAD
git rev-parse HEAD
git describe --tags --dirty
git -C vendor rev-parse HEAD
git remote
"""


@pytest.fixture
def demo(tmp_path):
    return empty_project(tmp_path / "demo")


def unpacked(project, tag, folder):
    return archive.unpack(project.root / f"dist/{tag}/demo-{tag}-bin-x64.tar.gz", folder)


@pytest.mark.parametrize("folder", [".", "deeper/down"])
def test_a_build_can_ask_git_and_gets_the_same_answers_once_it_is_tagged(demo, tmp_path, folder):
    vendor = Project.create(tmp_path / "vendor")
    demo.commit()
    inner = Project(demo.root / folder)
    inner.write("LICENSE", "MIT")
    inner.write("VERSION", "0.1.0")
    inner.write("ask.sh", ASKS_GIT)
    inner.git("-c", "protocol.file.allow=always", "submodule", "add", vendor.root, "vendor")
    inner.git("remote", "add", "origin", "https://user:secret@example.org/demo")
    settings = "platform: any, artifacts: archive, version-file: VERSION, builder: command"
    with_rows(
        inner, f"{{id: x64, {settings}, commands: \"sh -c 'sh -e ask.sh >{{output}}/said'\"}}"
    )
    inner.crossdock("build")
    said = (unpacked(inner, "b2", tmp_path / "out") / "said").read_text().splitlines()
    assert said == ["2", demo.git("rev-parse", "HEAD"), "b2", vendor.git("rev-parse", "HEAD")]
    demo.git("tag", "b2")
    assert "same bytes" in inner.crossdock("verify", "dist/b2", "--rebuild")


def test_rules_written_for_destdir_and_the_prefix_work_wherever_it_is_unpacked(demo, tmp_path):
    demo.write("one.c", "int one(void) { return 1; }")
    demo.write("one.pc.in", "Name: one\nDescription: one\nVersion: 1\nLibs: -L@libraries@ -lone\n")
    demo.write(
        "CMakeLists.txt",
        CMAKE + "include(GNUInstallDirs)\nset(libraries ${CMAKE_INSTALL_FULL_LIBDIR})\n"
        "add_library(one SHARED one.c)\nconfigure_file(one.pc.in one.pc @ONLY)\n"
        "install(TARGETS one EXPORT one DESTINATION ${libraries})\n"
        "install(EXPORT one DESTINATION ${libraries}/cmake/one FILE one-config.cmake)\n"
        "install(FILES ${CMAKE_BINARY_DIR}/one.pc DESTINATION lib/pkgconfig)\n"
        'install(CODE "file(CREATE_LINK ${libraries}/libone.so '
        '\\$ENV{DESTDIR}${libraries}/libuno.so SYMBOLIC)")\n',
    )
    with_rows(demo, ROW)
    demo.crossdock("build")
    top = unpacked(demo, "b1", tmp_path / "out")
    assert os.readlink(top / "lib/libuno.so") == "libone.so"  # noqa: PTH115
    assert "Libs: -L${pcfiledir}/../../lib -lone" in (top / "lib/pkgconfig/one.pc").read_text()
    user = Project(tmp_path / "user")
    user.write("main.c", "int one(void);\nint main(void) { return one() - 1; }")
    link = (
        "find_package(one REQUIRED)\nadd_executable(user main.c)\ntarget_link_libraries(user one)"
    )
    user.write("CMakeLists.txt", CMAKE + link)
    options = ("-GNinja", f"-DCMAKE_MAKE_PROGRAM={packaged.ninja()}", f"-DCMAKE_PREFIX_PATH={top}")
    shell(packaged.cmake(), "-Bbuild", *options, cwd=user.root)
    shell(packaged.cmake(), "--build", "build", cwd=user.root)
    shell(user.root / "build/user")

    demo.replace("CMakeLists.txt", "DESTINATION lib/pkgconfig", "DESTINATION /etc/one")
    assert "/etc/one/one.pc is installed outside the prefix" in demo.crossdock("build", expect=1)
