"""The default cross compiler: zig's clang and lld behind ordinary `cc` and `c++` commands."""

import shlex
import shutil
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import crossdock
from crossdock import files
from crossdock.cache import store
from crossdock.platforms import Platform
from crossdock.toolchains import packaged, sysroot
from crossdock.toolchains.notices import Notices
from crossdock.toolchains.openings import choosing
from crossdock.toolchains.system_libraries import SystemLibraries
from crossdock.toolchains.toolchain import Toolchain

# Set to 1, it makes every C++ binary of a build use the shared runtime.
SHARE_CXX_RUNTIME = "CROSSDOCK_SHARE_CXX_RUNTIME"
# Modules that builds run.
_BINUTILS = "crossdock.toolchains.binutils"
_PRECOMPILING = "crossdock.toolchains.openings.precompiling"
# Code that has only met GCC often leans on what libstdc++'s <stdexcept> brings along.
_STDEXCEPT = "#include_next <stdexcept>\n" + "".join(
    f"#include <{name}>\n" for name in ("cerrno", "cstdint", "cstdio", "cstdlib")
)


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
        f"--ld-path={_write_linker(folder / 'ld.lld', target)}",
    ]
    more_cmake = 'set(CMAKE_OBJCOPY "${CMAKE_CURRENT_LIST_DIR}/objcopy" CACHE FILEPATH "")\n'
    more_cmake += extra.cmake_text() if extra else ""
    toolchain = write_commands(
        platform, sysroot.c_runtime(target), flags, folder, build_tree, more_cmake
    )
    libraries = [sysroot.cxx_runtime_path(target) / "shared"]
    if extra:
        # They come last, so that the C library is ours and not Debian's.
        with (folder / "clang.cfg").open("a") as config:
            config.writelines(f"{_quoted(flag)}\n" for flag in extra.flags())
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
        programs=_write_binutils(folder),
    )


def _write_binutils(folder: Path) -> tuple[Path, ...]:
    strip = f"""\
# Release builds are stripped by the linker, which leaves nothing to do here.
[ $# = 1 ] && [ -f "$1" ] && ! grep -qF .symtab -- "$1" && exit
exec {shlex.join(module_command(_BINUTILS, "strip"))} "$@\""""
    objcopy = files.write_launcher(folder / "objcopy", *module_command(_BINUTILS, "objcopy"))
    return files.write_script(folder / "strip", strip), objcopy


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
    files.write_atomically(folder / "include/stdexcept", _STDEXCEPT)
    flags = [
        *target_flags,
        f"--sysroot={root}",
        *platform.compiler_flags,
        *("-stdlib++-isystem", str(folder / "include")),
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
    programs = {
        "CC": files.write_launcher(folder / "cc", *clang),
        "CXX": _write_cxx(folder, [*clang, "--driver-mode=g++"], build_tree / "source"),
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


def module_command(module: str, *arguments: str, bare: bool = False) -> list[str]:
    """The words that run one of crossdock's modules from inside a build.

    A `bare` one needs no other package, and starts sooner.
    """
    return [
        "env",
        f"PYTHONPATH={Path(crossdock.__file__).parent.parent}",
        f"CROSSDOCK_CACHE={store.root()}",
        *(sys.executable, "-PS" if bare else "-P", "-m", module, *arguments),
    ]


def _write_cxx(folder: Path, clang: list[str], source: Path) -> Path:
    plain = shlex.quote(str(files.write_launcher(folder / "plain-c++", *clang)))
    find = shlex.join(module_command(_PRECOMPILING, bare=True))
    # Whatever goes wrong with a precompiled header, the plain compile has the last word.
    return files.write_script(
        folder / "c++",
        f"""\
for file; do :; done
file=${{file#{shlex.quote(str(source))}}}
openings={shlex.quote(str(folder / choosing.FOLDER))}${{file%/*}}
if [ -d "$openings" ] && header=$({find} "$openings" {plain} "$@") &&
    warnings=$({shlex.join(clang)} -include-pch "$header" "$@" 2>&1); then
    [ -z "$warnings" ] || printf '%s\\n' "$warnings" >&2
    exit 0
fi
exec {shlex.join(clang)} "$@\"""",
    )


def _write_linker(path: Path, target: str) -> Path:
    runtime = shlex.quote(str(sysroot.cxx_runtime_path(target)))
    make_runtime = module_command(sysroot.__name__, target)
    # A lone program or module carries its own C++ runtime. Once a shared library is involved,
    # objects and exceptions can cross to another binary, and they must all use one.
    return files.write_script(
        path,
        f"""\
runtime={runtime}
case " $* " in *" -lc++ "* | *" @"*)
    [ -d "$runtime" ] || {shlex.join(make_runtime)} || exit
esac
shared=${SHARE_CXX_RUNTIME}
for word; do
    case $word in
    -soname | -soname=* | --soname*) shared=1 ;;
    *.so | *.so.[0-9]*) [ "$last" = -o ] || [ "$last" = -dynamic-linker ] || shared=1 ;;
    esac
    last=$word
done
exec {shlex.quote(str(packaged.zig()))} ld.lld --gc-sections -z now --undefined-version "$@" \\
    ${{shared:+"-L$runtime/shared"}} "-L$runtime\"""",
    )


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
