"""Compilers for Android: clang on our own sysroot, or the user's NDK."""

from pathlib import Path

from crossdock.fetch import packaged
from crossdock.platforms import Platform
from crossdock.support import files
from crossdock.support.errors import ToolError
from crossdock.toolchains import bionic, zig
from crossdock.toolchains.toolchain import Toolchain

# The CPU models' linker is glibc's, which cannot read Android's packed relocations.
_LINK = "-Wl,-z,max-page-size=16384,--pack-dyn-relocs=none"


def write_toolchain(platform: Platform, api: str, folder: Path, build_tree: Path) -> Toolchain:
    root = bionic.android_sysroot(api)
    linker = files.write_launcher(folder / "ld.lld", packaged.zig(), "ld.lld", "--gc-sections")
    flags = [
        f"--target={platform.arch}-linux-android{api}",
        f"--ld-path={linker}",
        f"-idirafter{root}/usr/include",
        *("-mno-outline-atomics", "--rtlib=libgcc", "--unwindlib=none", "-nostdlib++"),
        *(_LINK, "-Wl,--build-id=sha1"),
    ]
    # Version 1 tells CMake not to look for an NDK.
    cmake = f"""\
set(CMAKE_SYSTEM_VERSION 1)
set(ANDROID_ABI arm64-v8a)
set(ANDROID_PLATFORM_LEVEL {api})
{_allow_rpaths(folder)}
"""
    return zig.write_commands(platform, root, flags, folder, build_tree, more_cmake=cmake)


def write_ndk_toolchain(ndk: Path, api: str, folder: Path, build_tree: Path) -> Toolchain:
    ndk_file = ndk / "build/cmake/android.toolchain.cmake"
    if not ndk_file.is_file():
        raise ToolError(f"there is no {ndk_file}; set ANDROID_NDK_ROOT to an NDK's top folder")
    cmake_file = folder / "toolchain.cmake"
    cmake_file.write_text(f"""\
set(ANDROID_ABI arm64-v8a)
set(ANDROID_PLATFORM android-{api})
include([=[{ndk_file}]=])
{_allow_rpaths(folder)}
""")
    flags = f'-ffile-prefix-map="{build_tree}"=.'
    env = {"CFLAGS": flags, "CXXFLAGS": flags, "LDFLAGS": _LINK}
    properties = ndk / "source.properties"
    lines = properties.read_text().splitlines() if properties.is_file() else []
    revision = (line.partition("=")[2].strip() for line in lines if line.startswith("Pkg.Revision"))
    return Toolchain(cmake_file, env, {"ndk": next(revision, "unknown")})


def _allow_rpaths(folder: Path) -> str:
    """CMake drops them for Android, whose linker has followed them since API 24."""
    rules = folder / "rules.cmake"
    rules.write_text('set(CMAKE_SHARED_LIBRARY_RUNTIME_C_FLAG "-Wl,-rpath,")\n')
    return f"set(CMAKE_USER_MAKE_RULES_OVERRIDE [=[{rules}]=])"
