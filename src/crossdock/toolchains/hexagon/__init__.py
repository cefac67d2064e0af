"""A compiler for freestanding Hexagon DSP libraries, with no SDK."""

from pathlib import Path

from crossdock.fetch import packaged
from crossdock.hardware.hexagon import ARCHES
from crossdock.support import files, process
from crossdock.support.cache import store
from crossdock.toolchains import sysroot
from crossdock.toolchains.toolchain import Toolchain

FOLDER = Path(__file__).parent
TARGET = "--target=hexagon-unknown-none-elf"
VECTOR_FLAGS = ("-mhvx", "-mhvx-length=128B", "-mhvx-qfloat", "-mhvx-ieee-fp")
# Two LOAD segments, the second on a 4 KiB line, and one hash table: what a phone's loader takes.
_LAYOUT = (
    *("-Bsymbolic", "--hash-style=sysv", "--no-rosegment", "--gc-sections"),
    *("-z", "max-page-size=4096", "-z", "norelro", "-z", "separate-loadable-segments"),
)


def write_toolchain(folder: Path, build_tree: Path) -> Toolchain:
    """Write `cc`, which takes -mv73 and the like, and a CMake toolchain file into `folder`."""
    zig = packaged.zig()
    helpers = store.provide(sysroot.entry_name("c", "hexagon"), "Hexagon's runtime", _build_helpers)
    linker = files.write_launcher(
        folder / "ld.lld", zig, "ld.lld", *_LAYOUT, helpers / "libhelpers.a"
    )
    compiler = files.write_launcher(
        folder / "cc",
        *(zig, "clang", "--no-default-config", "--start-no-unused-arguments", TARGET),
        *(f"-resource-dir={zig.parent / 'lib'}", "-nostdlibinc", f"-idirafter{FOLDER / 'include'}"),
        *("-ffreestanding", "-fbuiltin", "-fno-math-errno", "-fPIC", "-G0", "-fvisibility=hidden"),
        *("-fno-stack-protector", "-fno-unwind-tables", "-ffunction-sections", "-fdata-sections"),
        *(f"-ffile-prefix-map={build_tree}=.", "-nostdlib", "-fuse-ld=lld", f"--ld-path={linker}"),
        "--end-no-unused-arguments",
    )
    files.write_launcher(folder / "ar", zig, "ar")
    files.write_launcher(folder / "ranlib", zig, "ranlib")
    files.write_script(folder / "strip", "# The audit needs the names of a library's functions.")
    cmake_file = folder / "toolchain.cmake"
    cmake_file.write_text(_cmake_text())
    return Toolchain(
        file=cmake_file, env={"CC": str(compiler)}, versions=packaged.versions("ziglang")
    )


def _build_helpers(folder: Path) -> None:
    """Division, half floats, memcpy and some scalar maths, linked in only where they are used."""
    command: process.Command = [
        *(packaged.zig(), "build-lib", packaged.zig().parent / "lib/compiler_rt.zig"),
        *("-target", "hexagon-freestanding-none", f"-mcpu=hexagonv{ARCHES[0]}", "-OReleaseFast"),
        *("-fPIC", "-fstrip", "-ffunction-sections", "-fdata-sections", "-fno-builtin"),
        *("-fno-compiler-rt", "-fno-unwind-tables", "--name", "helpers"),
    ]
    with files.scratch_folder() as cache:
        env = dict.fromkeys(("ZIG_GLOBAL_CACHE_DIR", "ZIG_LOCAL_CACHE_DIR"), str(cache))
        process.run(command, cwd=folder, env=env, what="building Hexagon's runtime")


def _cmake_text() -> str:
    names = [f"v{arch}" for arch in ARCHES]
    return f"""\
if(NOT HEXAGON_ARCH MATCHES "^({"|".join(names)})$")
  message(FATAL_ERROR "error: set HEXAGON_ARCH to one of {", ".join(names)}")
endif()
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES HEXAGON_ARCH)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
list(APPEND CMAKE_MODULE_PATH [=[{FOLDER}]=])
set(CMAKE_SYSTEM_NAME QuRT)
set(CMAKE_SYSTEM_PROCESSOR hexagon)
foreach(language C CXX ASM)
  set(CMAKE_${{language}}_COMPILER "${{CMAKE_CURRENT_LIST_DIR}}/cc")
  set(CMAKE_${{language}}_FLAGS_INIT "-m${{HEXAGON_ARCH}} {" ".join(VECTOR_FLAGS)}")
endforeach()
set(CMAKE_AR "${{CMAKE_CURRENT_LIST_DIR}}/ar" CACHE FILEPATH "")
set(CMAKE_RANLIB "${{CMAKE_CURRENT_LIST_DIR}}/ranlib" CACHE FILEPATH "")
set(CMAKE_STRIP "${{CMAKE_CURRENT_LIST_DIR}}/strip" CACHE FILEPATH "")
set(CMAKE_SKIP_RPATH ON)

# The row's settings are for its own processor.
foreach(name CMAKE_TOOLCHAIN_FILE CFLAGS CXXFLAGS ASMFLAGS LDFLAGS)
  unset(ENV{{${{name}}}})
endforeach()
"""
