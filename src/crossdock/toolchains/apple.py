"""Toolchains for macOS and iOS: zig's clang, its copy of Apple's C headers, and its own linker."""

import shutil
from dataclasses import replace
from pathlib import Path

from crossdock.fetch import packaged
from crossdock.support import files
from crossdock.support.cache import store
from crossdock.toolchains import scripts, sysroot, zig
from crossdock.toolchains.toolchain import Toolchain

_LINKER = "crossdock.toolchains.apple_link"
# A call that the oldest system lacks would link, and then crash there.
_GUARDED = "-Werror=unguarded-availability"
_SDK_NAMES = {"macos": "MacOSX", "ios": "iPhoneOS", "ios-simulator": "iPhoneSimulator"}


def write_toolchain(processor: str, system: str, floor: str, folder: Path, tree: Path) -> Toolchain:
    """`system` is macos, ios or ios-simulator."""
    name, dash, variant = system.partition("-")
    target = f"{processor.replace('arm', 'aarch')}-{name}.{_dotted(floor)}{dash}{variant}"
    (sdk := folder / f"{_SDK_NAMES[system]}.sdk").symlink_to(_sdk())
    linker = files.write_launcher(folder / "ld", *scripts.module_command(_LINKER, target, str(sdk)))
    refusal = "echo 'install_name_tool is not available; set INSTALL_RPATH instead' >&2; exit 1"
    env = {"INSTALL_NAME_TOOL": str(files.write_script(folder / "install_name_tool", refusal))}
    triple = f"{processor}-apple-{name}{floor}{dash}{variant}"
    flags = [f"--target={triple}", f"--ld-path={linker}", _GUARDED]
    toolchain = zig.write_commands(sdk, flags, folder, tree)
    return replace(toolchain, env={**toolchain.env, **env})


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
