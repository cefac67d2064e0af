"""What real projects ask of the compilers for Windows and macOS, beyond plain C."""

import lief
import pytest
from tests.support.compilers import cmake_environment
from tests.support.projects import shell, slow

from crossdock.build.rows import RowPlan
from crossdock.fetch import packaged, wine
from crossdock.formats.binary import read
from crossdock.matrix.model import Row
from crossdock.systems.macos import audit as macho
from crossdock.systems.windows import audit as pe

WINDOWS_PROJECT = {
    "CMakeLists.txt": """
        cmake_minimum_required(VERSION 3.21)
        project(demo C CXX)
        find_package(Threads REQUIRED)
        add_library(part SHARED part.c part.def)
        add_executable(demo main.cpp text.rc)
        target_link_libraries(demo part ws2_32 Threads::Threads)
        target_link_options(demo PRIVATE -municode)
    """,
    "part.c": "int listed(void) { return 7; }\nint unlisted(void) { return 8; }\n",
    "part.def": "EXPORTS\nlisted\n",
    "text.rc": '#include <windows.h>\nSTRINGTABLE { 1, "resource" }\n',
    "main.cpp": """
        #include <winsock2.h>
        #include <unknwn.h>
        #include <iostream>
        #include <thread>
        extern "C" int listed();
        int wmain() {
            char text[16];
            LoadStringA(nullptr, 1, text, sizeof text);
            std::thread([&] {
                try { throw std::runtime_error(text); }
                catch (const std::exception &error) { std::cout << error.what(); }
            }).join();
            std::cout << ' ' << listed() << ' ' << htons(1) << ' ' << int(IID_IUnknown.Data4[7]);
        }
    """,
}
MAIN = "int main(void) { return 0; }\n"


def planned(platform, **settings):
    return RowPlan(
        Row.model_validate({"id": "row", "platform": platform, **settings}), "group"
    ).system


def compiled(row, folder, source, *flags, name="main.c", expect=0):
    (folder / name).write_text(source)
    compiler = cmake_environment(row, folder)["CXX" if name.endswith(".cpp") else "CC"]
    return shell(compiler, "-O2", name, *flags, "-o", "out.exe", cwd=folder, expect=expect)


def test_a_windows_project_with_cxx_resources_guids_and_system_libraries(tmp_path):
    for name, text in WINDOWS_PROJECT.items():
        (tmp_path / name).write_text(text)
    env = cmake_environment(planned("windows-x64"), tmp_path)
    ninja = f"-DCMAKE_MAKE_PROGRAM={packaged.ninja()}"
    shell(packaged.cmake(), "-GNinja", ninja, "-Bbuild", cwd=tmp_path, env=env)
    shell(packaged.cmake(), "--build", "build", cwd=tmp_path)
    assert shell(wine.program(), tmp_path / "build/demo.exe", env=env) == "resource 7 256 70"
    exports = lief.PE.parse(tmp_path / "build/libpart.dll").exported_functions
    assert [export.name for export in exports] == ["listed"]
    [found] = pe.findings(read(tmp_path / "build/demo.exe"), tmp_path, planned("windows-x64"))
    assert "imports libc++-22.dll, which is not in its folder" in found  # until it is repaired


@pytest.mark.parametrize(
    ("platform", "flag", "message"),
    [
        ("windows-x64", "-Wl,--no-such", "unknown argument: --no-such"),
        ("windows-x64", "-lno_such", "unable to find library -lno_such"),
        ("macos-x64", "-Wl,-no_such", "-no_such"),
    ],
)
def test_a_link_that_cannot_be_done_says_why(tmp_path, platform, flag, message):
    output = compiled(planned(platform), tmp_path, MAIN, flag, expect=1)
    assert message in output
    assert "Traceback" not in output


@pytest.mark.parametrize("platform", ["windows-x64", slow("windows-arm64")])
def test_windows_own_libraries_and_intrinsics(tmp_path, platform):
    source = """
        #include <winsock2.h>
        #include <intrin.h>
        #include <math.h>
        int main(int count, char **words) { return htons(count) + sinl(count) + !words; }
    """
    compiled(planned(platform), tmp_path, source, "-lWs2_32")
    assert "ws2_32.dll" in [name.lower() for name in read(tmp_path / "out.exe").needed]


def test_cxx_that_the_oldest_macos_lacks_does_not_compile(tmp_path):
    source = "#include <charconv>\nint main() { char text[9]; std::to_chars(text, text + 9, 0.5); }"
    output = compiled(planned("macos-arm64"), tmp_path, source, name="main.cpp", expect=1)
    assert "introduced in macOS 13.3" in output
    compiled(planned("macos-arm64", **{"min-os": "13.3"}), tmp_path, source, name="main.cpp")


def test_apple_s_tools_leave_a_binary_signed(tmp_path):
    row = planned("macos-arm64")
    compiled(row, tmp_path, MAIN, "-Wl,-headerpad_max_install_names")
    tools, program = cmake_environment(row, tmp_path), tmp_path / "out.exe"
    shell(tools["INSTALL_NAME_TOOL"], "-add_rpath", "@loader_path", program)
    shell(tools["STRIP"], program)
    assert read(program).rpaths == ("@loader_path",)
    assert list(macho.findings(read(program), tmp_path, row)) == []


def test_a_call_that_the_oldest_macos_lacks_does_not_compile(tmp_path):
    source = "#include <sys/uio.h>\nint main(void) { return (int)preadv(0, 0, 0, 0); }"
    assert "only available on macOS 11" in compiled(
        planned("macos-x64"), tmp_path, source, expect=1
    )
    compiled(planned("macos-x64", **{"min-os": "11"}), tmp_path, source)


def unsigned(path):
    parts = lief.MachO.parse(path)
    binary = parts.at(0)
    binary.remove_signature()
    binary.write(str(path))


def edited(path):
    path.write_bytes(path.read_bytes().replace(b"__PAGEZERO", b"__PAGEZER0"))


@pytest.mark.parametrize(
    ("platform", "min_os", "change", "finding"),
    [
        ("macos-arm64", "11.0", unsigned, "has no code signature"),
        ("macos-arm64", "11.0", edited, "was changed after it was signed"),
        ("macos-arm64", "13.0", None, "needs version 13.0 of the system, but the row claims 11.0"),
        ("macos-x64", "11.0", None, "is Mach-O X86_64, the wrong architecture"),
        ("windows-x64", "10", None, "is PE AMD64, the wrong architecture"),
    ],
)
def test_the_audit_of_an_apple_silicon_row(tmp_path, platform, min_os, change, finding):
    compiled(planned(platform, **{"min-os": min_os}), tmp_path, MAIN)
    if change:
        change(tmp_path / "out.exe")
    [found] = macho.findings(read(tmp_path / "out.exe"), tmp_path, planned("macos-arm64"))
    assert finding in found


def test_an_x64_program_fails_the_audit_of_an_arm64_windows_row(tmp_path):
    compiled(planned("windows-x64"), tmp_path, MAIN)
    [found] = pe.findings(read(tmp_path / "out.exe"), tmp_path, planned("windows-arm64"))
    assert "is PE AMD64, the wrong architecture" in found
