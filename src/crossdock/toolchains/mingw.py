"""The toolchain for Windows: zig's clang and lld, with MinGW-w64 on Windows' own C runtime."""

from dataclasses import replace
from pathlib import Path

from crossdock.fetch import packaged
from crossdock.hardware.architectures import Arch
from crossdock.support import files
from crossdock.toolchains import mingw_runtime, scripts, zig
from crossdock.toolchains.toolchain import Toolchain

_LINKER = "crossdock.toolchains.mingw_link"


def write_toolchain(arch: Arch, folder: Path, build_tree: Path) -> Toolchain:
    root = mingw_runtime.c_runtime(arch.zig)
    linker = files.write_launcher(folder / "ld", *scripts.module_command(_LINKER, arch.zig))
    rc = files.write_launcher(folder / "rc", packaged.zig(), "rc", "/:auto-includes", "gnu")
    flags = [f"--target={arch.zig}-w64-windows-gnu", f"--ld-path={linker}"]
    toolchain = zig.write_commands(root, flags, folder, build_tree)
    return replace(toolchain, env={**toolchain.env, "RC": str(rc)})
