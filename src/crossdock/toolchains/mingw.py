"""The toolchain for Windows: zig's clang and lld, with MinGW-w64 on Windows' own C runtime."""

from pathlib import Path

from crossdock.fetch import packaged
from crossdock.platforms import Platform
from crossdock.support import files
from crossdock.toolchains import mingw_runtime, scripts, zig
from crossdock.toolchains.toolchain import Toolchain

_LINKER = "crossdock.toolchains.mingw_link"
_CMAKE = """\
set(CMAKE_RC_COMPILER "${CMAKE_CURRENT_LIST_DIR}/rc")
set(CMAKE_RC_COMPILE_OBJECT
    "<CMAKE_RC_COMPILER> <DEFINES> <INCLUDES> <FLAGS> /fo <OBJECT> -- <SOURCE>")
"""


def write_toolchain(platform: Platform, folder: Path, build_tree: Path) -> Toolchain:
    root = mingw_runtime.c_runtime(platform.arch)
    linker = files.write_launcher(folder / "ld", *scripts.module_command(_LINKER, platform.arch))
    files.write_launcher(folder / "rc", packaged.zig(), "rc", "/:auto-includes", "gnu")
    flags = [f"--target={platform.arch}-w64-windows-gnu", f"--ld-path={linker}"]
    return zig.write_commands(platform, root, flags, folder, build_tree, _CMAKE)
