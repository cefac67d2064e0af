"""The default cross compiler: zig's clang and lld behind ordinary `cc` and `c++` commands."""

import shlex
import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from crossdock.fetch import packaged
from crossdock.fetch.notices import Notices
from crossdock.platforms import Platform
from crossdock.support import files
from crossdock.support.cache import store
from crossdock.toolchains import gcc_habits, scripts, sysroot
from crossdock.toolchains.system_libraries import SystemLibraries
from crossdock.toolchains.toolchain import Toolchain

# Set, it starts every custom command through the emulator, which passes on all but built programs.
EMULATE_COMMANDS = "CROSSDOCK_EMULATE_COMMANDS"


def write_toolchain(
    platform: Platform,
    glibc: str,
    folder: Path,
    build_tree: Path,
    extra: SystemLibraries | None = None,
) -> Toolchain:
    """Write the commands and the CMake toolchain file for a Linux target into `folder`."""
    target = f"{platform.arch}-linux-gnu.{glibc}"
    flags = [
        f"--target={platform.arch}-unknown-linux-gnu",
        f"--ld-path={scripts.write_linker(folder / 'ld.lld', target)}",
    ]
    # The $ puts a flag after the command's own, so a project's copy of a library comes first.
    for last in (
        gcc_habits.write_libraries(folder / "lib"),
        *(extra.library_folders if extra else ()),
    ):
        flags += ["$-Xlinker", f"$-L{last}"]
    more_cmake = 'set(CMAKE_OBJCOPY "${CMAKE_CURRENT_LIST_DIR}/objcopy" CACHE FILEPATH "")\n'
    more_cmake += extra.cmake_text() if extra else ""
    toolchain = write_commands(
        platform, sysroot.c_runtime(target), flags, folder, build_tree, more_cmake
    )
    libraries = [sysroot.cxx_runtime_path(target) / "shared"]
    if extra:
        # Their headers come last, so that the C library is ours and not Debian's.
        with (folder / "clang.cfg").open("a") as config:
            config.writelines(f"{_quoted(flag)}\n" for flag in extra.header_flags())
        libraries += extra.library_folders
    versions = {**toolchain.versions, **(extra.versions if extra else {})}
    notices = _with_cxx_runtime(extra.notices if extra else Notices(), folder)
    # A vendored configure script is seldom given --host, and would try to run what it compiles.
    (folder / "config.site").write_text(f"cross_compiling=yes\nhost_alias={platform.multiarch}\n")
    env = {**toolchain.env, "CONFIG_SITE": str(folder / "config.site")}
    return replace(
        toolchain,
        env=env,
        versions=versions,
        library_folders=tuple(libraries),
        notices=notices,
        programs=scripts.write_binutils(folder),
    )


def _with_cxx_runtime(notices: Notices, folder: Path) -> Notices:
    own = files.fresh_folder(folder / "notices/libc++")
    shutil.copyfile(packaged.zig().parent / "lib/libcxx/LICENSE.TXT", own / "copyright")
    return replace(notices, of_library={**notices.of_library, sysroot.SHARED_CXX_RUNTIME: own})


def write_commands(
    platform: Platform,
    root: Path,
    target_flags: Sequence[str],
    folder: Path,
    build_tree: Path,
    more_cmake: str = "",
) -> Toolchain:
    """What every system's toolchain shares. `root` is its sysroot."""
    zig = packaged.zig()
    flags = [
        *target_flags,
        f"--sysroot={root}",
        *platform.compiler_flags,
        *("-stdlib++-isystem", str(gcc_habits.write_headers(folder / "include"))),
        *sysroot.header_flags(root),
        # Flags that only GCC knows must not stop a build that has -Werror.
        "-Wno-unknown-warning-option",
        "-Wno-ignored-optimization-argument",
        "-stdlib=libc++",
        "-fuse-ld=lld",
        f"-ffile-prefix-map={build_tree}=.",
        f"-ffile-prefix-map={zig.parent}=zig",
        f"-ffile-prefix-map={store.tools()}=tools",
    ]
    # Flags from a configuration file draw no warning when a command has no use for them.
    config = folder / "clang.cfg"
    config.write_text("".join(f"{_quoted(flag)}\n" for flag in flags))
    clang = (str(zig), "clang", "--no-default-config", f"--config={config}")
    prelude = gcc_habits.flag_filter(has_static_libc=platform.family != "linux")
    programs = {
        "CC": files.write_script(folder / "cc", f'{prelude}\nexec {shlex.join(clang)} "$@"'),
        "CXX": scripts.write_cxx(
            folder, prelude, [*clang, "--driver-mode=g++"], build_tree / "source"
        ),
        "AR": files.write_launcher(folder / "ar", zig, "ar"),
        "RANLIB": files.write_launcher(folder / "ranlib", zig, "ranlib"),
        "STRIP": files.write_script(
            folder / "strip", "# Release builds are stripped by the linker."
        ),
    }
    cmake_file = folder / "toolchain.cmake"
    cmake_file.write_text(_cmake_text(platform, root, build_tree) + more_cmake)
    env = {name: str(path) for name, path in programs.items()}
    return Toolchain(cmake_file, env, packaged.versions("ziglang"), precompiles=True)


def _quoted(flag: str) -> str:
    return '"{}"'.format(flag.replace("\\", "\\\\").replace('"', '\\"'))


def _cmake_text(platform: Platform, root: Path, build_tree: Path) -> str:
    return f"""\
set(CMAKE_SYSTEM_NAME {platform.system})
set(CMAKE_SYSTEM_PROCESSOR {platform.processor})
set(CMAKE_C_COMPILER "${{CMAKE_CURRENT_LIST_DIR}}/cc")
set(CMAKE_CXX_COMPILER "${{CMAKE_CURRENT_LIST_DIR}}/c++")
set(CMAKE_ASM_COMPILER "${{CMAKE_CURRENT_LIST_DIR}}/cc")
foreach(owner CMAKE CMAKE_C_COMPILER CMAKE_CXX_COMPILER)
  set(${{owner}}_AR "${{CMAKE_CURRENT_LIST_DIR}}/ar" CACHE FILEPATH "")
  set(${{owner}}_RANLIB "${{CMAKE_CURRENT_LIST_DIR}}/ranlib" CACHE FILEPATH "")
endforeach()
set(CMAKE_STRIP "${{CMAKE_CURRENT_LIST_DIR}}/strip" CACHE FILEPATH "")
foreach(kind EXE SHARED MODULE)
  set(CMAKE_${{kind}}_LINKER_FLAGS_RELEASE_INIT -s)
  set(CMAKE_${{kind}}_LINKER_FLAGS_MINSIZEREL_INIT -s)
endforeach()
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

if(DEFINED ENV{{{EMULATE_COMMANDS}}})
  set_property(GLOBAL PROPERTY RULE_LAUNCH_CUSTOM "\\"$ENV{{CMAKE_CROSSCOMPILING_EMULATOR}}\\"")
endif()

# An absolute build rpath would leave its length in the installed file.
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

# The host's libraries and headers are never the target's. Those of the build itself and of
# its Python environment may be.
list(APPEND CMAKE_FIND_ROOT_PATH [=[{root}]=] [=[{build_tree}]=] [=[{store.tools()}]=])
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
set(ENV{{PKG_CONFIG_LIBDIR}} [=[{root}/usr/lib/pkgconfig]=])
"""
