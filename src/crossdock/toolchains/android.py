"""Compilers for Android: clang on our own sysroot, or the user's NDK."""

from pathlib import Path

from crossdock.hardware.architectures import Arch
from crossdock.support.errors import ToolError
from crossdock.toolchains import binutils, bionic, clang, scripts
from crossdock.toolchains.toolchain import Toolchain

# The CPU models' linker is glibc's, which cannot read Android's packed relocations.
_LINK = "-Wl,-z,max-page-size=16384,--pack-dyn-relocs=none"


def write_toolchain(arch: Arch, api: str, folder: Path, build_tree: Path) -> Toolchain:
    root = bionic.android_sysroot(api)
    lld = f"{clang.elf_linker()} --gc-sections"  # as in the NDK's own builds
    flags = [
        *(f"--target={arch.machine}-linux-android{api}", *arch.flags),
        f"-idirafter{root}/usr/include",
        *("--unwindlib=none", "-nostdlib++"),
        *(_LINK, "-Wl,--build-id=sha1"),
    ]
    return clang.write_commands(
        *(root, flags, folder, build_tree),
        linker=f'exec {lld} --wrap=__init_cpu_features_resolver "$@"',
        tools=binutils.write_commands(folder),
        if_static=scripts.refuse("-static needs Android's libc.a; use 'toolchain: ndk'"),
    )


def ndk_toolchain(ndk: Path, build_tree: Path) -> Toolchain:
    ndk_file = ndk / "build/cmake/android.toolchain.cmake"
    if not ndk_file.is_file():
        raise ToolError(f"there is no {ndk_file}; set ANDROID_NDK_ROOT to an NDK's top folder")
    flags = f'-ffile-prefix-map="{build_tree}"=.'
    env = {"CFLAGS": flags, "CXXFLAGS": flags, "LDFLAGS": _LINK}
    properties = ndk / "source.properties"
    lines = properties.read_text().splitlines() if properties.is_file() else []
    revision = (line.partition("=")[2].strip() for line in lines if line.startswith("Pkg.Revision"))
    return Toolchain(kind="ndk", env=env, versions={"ndk": next(revision, "unknown")}, roots=(ndk,))
