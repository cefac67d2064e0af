"""What published projects were found to do, each in small."""

import tarfile
import zipfile

import pytest
from tests.support.modules import CMAKE, PYPROJECT, empty_project, with_module
from tests.support.projects import CROSSDOCK, Project, shell, slow


@pytest.fixture
def demo(tmp_path):
    return empty_project(tmp_path / "demo")


def init(project):
    project.crossdock("init")
    project.replace("matrix.yaml", "defaults:\n", "defaults:\n  python: 3.13\n")
    project.commit()


@pytest.mark.slow
def test_a_module_named_for_a_newer_cpu_need_load_only_where_its_package_picks_it(demo):
    avx2 = '__asm__ volatile("vpaddd %ymm0, %ymm0, %ymm0");'
    with_module(demo, "sum_avx2", avx2)
    init(demo)
    assert "ran on x86-64, haswell" in demo.crossdock("release", "--only", "linux-x64")

    demo.write("demo/__init__.py", "from . import sum_avx2")
    assert "killed by signal 4" in demo.crossdock("release", "--only", "linux-x64", expect=1)

    with_module(demo, "sum_avx2", "abort();")
    assert "killed by signal 6" in demo.crossdock("release", "--only", "linux-x64", expect=1)

    with_module(demo, "plain", avx2)
    printed = demo.crossdock("release", "--only", "linux-x64", expect=1)
    assert "killed by signal 4" in printed
    assert "loading demo/plain.cpython" in printed


@pytest.mark.slow
def test_zlib_is_there_unasked_but_is_not_bundled_and_yields_to_a_projects_own(demo):
    cmake = "find_package(ZLIB REQUIRED)\ntarget_link_libraries(packer PRIVATE ZLIB::ZLIB)"
    with_module(demo, "packer", "if (compressBound(0) != 13) abort();", cmake)
    demo.replace("module.c", "<Python.h>", "<Python.h>\n#include <zlib.h>")
    init(demo)
    demo.crossdock("release", "--only", "linux-riscv64")
    [wheel] = demo.root.glob("dist/*/*-manylinux_2_31_riscv64.whl")
    assert not [name for name in zipfile.ZipFile(wheel).namelist() if "libz" in name]

    demo.replace("CMakeLists.txt", "ZLIB::ZLIB", "z")
    demo.crossdock("release", "--only", "linux-riscv64")

    own = "add_library(own STATIC own.c)\nset_target_properties(own PROPERTIES OUTPUT_NAME z)\n"
    own += "add_dependencies(packer own)\ntarget_link_libraries(packer PRIVATE -L. z)"
    with_module(demo, "packer", "int compressBound(long); if (compressBound(0) != 5) abort();", own)
    demo.write(
        "own.c", "#pragma GCC visibility push(hidden)\nint compressBound(long n) { return 5; }"
    )
    assert "ran on rv64gc" in demo.crossdock("release", "--only", "linux-riscv64")


@pytest.mark.slow
def test_init_names_a_required_library_and_a_failed_build_names_any_other(demo):
    find = "find_package(PkgConfig REQUIRED)\npkg_check_modules(BZ REQUIRED liblzma)\n"
    cmake = (
        f"find_package(LibLZMA REQUIRED)\n{find}target_link_libraries(xz PRIVATE ${{BZ_LDFLAGS}})"
    )
    with_module(demo, "xz", "if (!lzma_version_number()) abort();", cmake)
    demo.replace("module.c", "<Python.h>", "<Python.h>\n#include <lzma.h>")
    init(demo)
    demo.crossdock("release", "--only", "linux-riscv64")
    assert list(demo.root.glob("dist/*/*-manylinux_2_41_riscv64.whl"))

    demo.replace("module.c", "<lzma.h>", "<zstd.h>")
    printed = demo.crossdock("release", "--only", "linux-riscv64", expect=1)
    assert "add libzstd-dev to the row's 'packages'" in printed


def test_a_vendored_configure_script_and_strip_work_for_the_target(demo):
    # As autoconf's scripts do, it reads the site file, and tries a program unless told not to.
    script = (
        '. "$CONFIG_SITE"\necho "int main(void) { return 0; }" >main.c\n$CC -g main.c -o tool\n'
        '[ "$cross_compiling $host_alias" = "yes riscv64-linux-gnu" ] || ./tool\n'
    )
    demo.write("configure", script)
    demo.write(
        "CMakeLists.txt",
        f"{CMAKE}find_program(STRIPPER strip)\n"
        "add_custom_target(tool_by_script ALL COMMAND sh -e ${CMAKE_SOURCE_DIR}/configure\n"
        "  COMMAND ${CMAKE_OBJCOPY} --only-keep-debug tool symbols COMMAND ${STRIPPER} tool)\n"
        "install(PROGRAMS ${CMAKE_BINARY_DIR}/tool DESTINATION bin)\n",
    )
    init(demo)
    demo.replace("matrix.yaml", "# smoke: {archive: bin/NAME", "smoke: {archive: bin/tool")
    assert "ran on rv64gc" in demo.crossdock("release", "--only", "linux-riscv64")
    with tarfile.open(next(demo.root.glob("dist/*/*.tar.gz"))) as archive:
        [tool] = [member for member in archive if member.name.endswith("bin/tool")]
        assert b".debug_info" not in archive.extractfile(tool).read()


def test_a_package_with_no_machine_code_gets_one_row_and_can_bound_its_back_end(demo):
    settings = '[tool.scikit-build]\nwheel.platlib = false\nwheel.py-api = "py3"\n'
    demo.write("pyproject.toml", PYPROJECT + settings)
    demo.write("CMakeLists.txt", CMAKE.replace("demo C", "demo NONE"))
    demo.write("demo/__init__.py", "")
    init(demo)
    demo.replace(
        "matrix.yaml", "defaults:", "defaults:\n  build-requires: scikit-build-core==0.11.6"
    )
    demo.crossdock("release")
    [wheel] = demo.root.glob("dist/*/demo-1.0-py3-none-any.whl")
    assert b"scikit-build-core 0.11.6" in zipfile.ZipFile(wheel).read("demo-1.0.dist-info/WHEEL")


@pytest.mark.slow
def test_a_wheel_that_needs_a_users_driver_can_be_released_as_not_run(demo):
    driver = "add_library(driver SHARED driver.c)\ntarget_link_libraries(gpu PRIVATE driver)"
    with_module(demo, "gpu", "extern void start(void); start();", driver)
    demo.write("driver.c", "void start(void) {}")
    init(demo)
    demo.replace("matrix.yaml", "defaults:", "defaults:\n  external-libraries: libdriver.so")
    assert "libdriver.so: cannot open" in demo.crossdock("release", "--only", "linux-x64", expect=1)
    demo.replace("matrix.yaml", "defaults:", "defaults:\n  smoke: {allow-not-run: true}")
    assert "not-run" in demo.crossdock("release", "--only", "linux-x64")


@pytest.mark.parametrize("cpu", ["x86-64", "nehalem", "haswell"])
def test_proc_cpuinfo_agrees_with_cpuid(tmp_path, cpu):
    names = ["ssse3", "sse4.2", "popcnt", "aes", "avx", "avx2", "fma", "f16c", "bmi2", "avx512f"]
    lines = "".join(f'if (__builtin_cpu_supports("{name}")) puts("{name}");' for name in names)
    (tmp_path / "ask.c").write_text(f"#include <stdio.h>\nint main(void) {{ {lines} }}")
    shell("gcc", tmp_path / "ask.c", "-o", tmp_path / "ask")
    run = (*CROSSDOCK, "run", "--cpu", cpu, "--")
    from_cpuid = set(shell(*run, tmp_path / "ask").split())
    listed = shell(*run, "python", "-c", "print(open('/proc/cpuinfo').read())")
    assert set(names) & set(listed.replace("_", ".").split()) == from_cpuid & set(names)
    assert ("avx2" in from_cpuid) == (cpu == "haswell")


@pytest.mark.parametrize("row", ["linux-x64", slow("linux-riscv64")])
def test_an_old_project_that_has_only_met_gcc(demo, row):
    main = '#include <bits/stdc++.h>\n#ifdef __AVX__\n#error\n#endif\nint main() { puts("ok"); }'
    demo.write("main.cpp", main)
    demo.write(
        "CMakeLists.txt",
        "cmake_minimum_required(VERSION 2.8)\nproject(demo CXX)\ninclude(CTest)\n"
        "if(BUILD_TESTING)\nfind_package(Absent REQUIRED)\nendif()\nadd_executable(tool main.cpp)\n"
        "target_compile_options(tool PRIVATE -march=native -fipa-pta -Wlogical-op -Werror)\n"
        "target_link_libraries(tool -static stdc++fs)\ninstall(TARGETS tool)\n",
    )
    init(demo)
    demo.replace("matrix.yaml", "# smoke: {archive: bin/NAME", "smoke: {archive: bin/tool")
    assert "ran on" in demo.crossdock("release", "--only", row)


def test_built_programs_are_emulated_however_cmake_names_them(demo):
    demo.write("generate.c", '#include <stdio.h>\nint main(void) { puts("int main() {}"); }')
    demo.write(
        "CMakeLists.txt",
        f"{CMAKE}add_executable(generate generate.c)\n"
        "add_custom_command(OUTPUT made.c COMMAND $<TARGET_FILE:generate> >made.c)\n"
        "add_executable(tool made.c)\ninstall(TARGETS tool)\nenable_testing()\n"
        "add_test(old_style tool)\n"
        'add_test(NAME by_script COMMAND sh -c "./generate | grep main")\n',
    )
    init(demo)
    demo.replace("matrix.yaml", "# smoke: {archive: bin/NAME", "smoke: {archive: bin/tool")
    printed = demo.crossdock("release", "--only", "linux-riscv64")
    assert "running CTest" in printed
    assert "ran on rv64gc" in printed

    demo.replace("CMakeLists.txt", "COMMAND $<TARGET_FILE:generate>", "COMMAND sh -c ./generate")
    demo.replace("CMakeLists.txt", ">made.c", ">made.c DEPENDS generate")
    printed = demo.crossdock("release", "--only", "linux-riscv64", expect=1)
    assert "A script starts a program of the target" in printed


def test_a_wheel_from_a_subfolder_gets_the_repositorys_licence(demo):
    with_module(Project(demo.root / "python"), "plain")
    row = "{id: x64, platform: linux-x64, source: python, artifacts: wheel, python: 3.13}"
    demo.write("matrix.yaml", f"name: demo\ngroups: [{{name: Linux, targets: [{row}]}}]")
    demo.commit()
    demo.crossdock("release")
    [wheel] = demo.root.glob("dist/b1/*.whl")
    assert zipfile.ZipFile(wheel).read("demo-1.0.dist-info/licenses/LICENSE") == b"MIT"
