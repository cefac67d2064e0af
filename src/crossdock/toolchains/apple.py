"""Toolchains for macOS and iOS: zig's clang, its copy of Apple's C headers, and its own linker."""

import shutil
from pathlib import Path

from crossdock.fetch import packaged
from crossdock.platforms import Platform
from crossdock.support import files
from crossdock.support.cache import store
from crossdock.systems.ios.slices import SLICES, Slice
from crossdock.toolchains import scripts, sysroot, zig
from crossdock.toolchains.toolchain import Toolchain

_LINKER = "crossdock.toolchains.apple_link"
# A call that the oldest system lacks would link, and then crash there.
_GUARDED = "-Werror=unguarded-availability"


def write_macos(platform: Platform, floor: str, folder: Path, build_tree: Path) -> Toolchain:
    triple = f"{platform.processor}-apple-macos{floor}"
    target = f"{platform.arch}-macos.{_dotted(floor)}"
    return _write(platform, triple, target, floor, folder, build_tree, "")


def write_ios(floor: str, folder: Path, build_tree: Path) -> Toolchain:
    """A toolchain for each slice, which `slice_toolchain` then finds."""
    for part in SLICES:
        simulator = "-simulator" * part.is_simulator
        target = f"{part.platform.arch}-ios.{_dotted(floor)}{simulator}"
        own = files.fresh_folder(folder / part.name)
        # CMake tells a device from the simulator by the SDK's name alone.
        sdk = own / f"iPhone{'Simulator' if part.is_simulator else 'OS'}.sdk"
        sdk.symlink_to(_sdk())
        cmake = (
            f'set(CMAKE_OSX_SYSROOT [=[{sdk}]=] CACHE PATH "")\n'
            'set(CMAKE_MACOSX_BUNDLE OFF CACHE BOOL "")\n'
            'set(BUILD_SHARED_LIBS OFF CACHE BOOL "")\n'
        )
        _write(part.platform, part.triple(floor), target, floor, own, build_tree, cmake)
    return Toolchain(versions=packaged.versions("ziglang"))


def slice_toolchain(folder: Path, part: Slice) -> Toolchain:
    own = folder / part.name
    commands = {"CC": "cc", "CXX": "c++", "AR": "ar", "RANLIB": "ranlib"}
    return Toolchain(own / "toolchain.cmake", {k: str(own / v) for k, v in commands.items()})


def _write(
    platform: Platform, triple: str, target: str, floor: str, folder: Path, tree: Path, cmake: str
) -> Toolchain:
    sdk = _sdk()
    linker = files.write_launcher(folder / "ld", *scripts.module_command(_LINKER, target, str(sdk)))
    refusal = "echo 'install_name_tool is not available; set INSTALL_RPATH instead' >&2; exit 1"
    files.write_script(folder / "install_name_tool", refusal)
    cmake += f"""\
set(CMAKE_OSX_ARCHITECTURES {platform.processor} CACHE STRING "")
set(CMAKE_OSX_DEPLOYMENT_TARGET {floor} CACHE STRING "")

# A binary is signed as it is linked, so installing must not have to edit it.
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
set(CMAKE_BUILD_WITH_INSTALL_NAME_DIR ON)
set(CMAKE_INSTALL_NAME_TOOL "${{CMAKE_CURRENT_LIST_DIR}}/install_name_tool" CACHE FILEPATH "")
"""
    flags = [f"--target={triple}", f"--ld-path={linker}", _GUARDED]
    return zig.write_commands(platform, sdk, flags, folder, tree, cmake)


def _dotted(version: str) -> str:
    return version if "." in version else f"{version}.0"


def _sdk() -> Path:
    return store.provide(sysroot.entry_name("c", "apple"), "Apple's C headers", _fill_sdk)


def _fill_sdk(sdk: Path) -> None:
    driver = sysroot.Zig("aarch64-macos.11.0")
    with driver.session("main.cpp") as scratch:
        driver.record_headers(driver.zig(scratch, "c++", "-###", "-c", "main.cpp"), sdk)
    # zig lists libSystem's symbols for macOS only. iOS has the same library under the same name.
    stubs = shutil.copytree(packaged.zig().parent / "lib/libc/darwin", sdk / "ios/libc/darwin")
    listing = (stubs / "libSystem.tbd").read_text()
    listing = listing.replace("arm64e-macos", "arm64-ios, arm64-ios-simulator")
    (stubs / "libSystem.tbd").write_text(listing.replace("x86_64-macos", "x86_64-ios-simulator"))
