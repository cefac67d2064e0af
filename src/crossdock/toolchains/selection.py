"""The toolchain that a row asks for."""

import os
import shutil
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from crossdock.build import sdks
from crossdock.plan import RowPlan
from crossdock.platforms import ANY, BASELINES, host_platform
from crossdock.support import files, process
from crossdock.support.errors import ToolError
from crossdock.toolchains import android, apple, hexagon, mingw, zig
from crossdock.toolchains.system_libraries import system_libraries
from crossdock.toolchains.toolchain import Toolchain

# Each is given the row, an empty folder for its own files, and the row's build tree.
Maker = Callable[[RowPlan, Path, Path], Toolchain]


def _zig_for_linux(row: RowPlan, folder: Path, tree: Path) -> Toolchain:
    platform = row.platform
    if row.row.baseline:
        flags = (*platform.compiler_flags, f"-march={BASELINES[row.row.baseline]}")
        platform = replace(platform, compiler_flags=flags)
    return zig.write_toolchain(platform, row.os_floor, folder, tree, system_libraries(row))


def _zig_for_macos(row: RowPlan, folder: Path, tree: Path) -> Toolchain:
    return apple.write_macos(row.platform, row.os_floor, folder, tree)


def _zig_for_ios(row: RowPlan, folder: Path, tree: Path) -> Toolchain:
    return apple.write_ios(row.os_floor, folder, tree)


def _zig_for_windows(row: RowPlan, folder: Path, tree: Path) -> Toolchain:
    return mingw.write_toolchain(row.platform, folder, tree)


def _zig_for_android(row: RowPlan, folder: Path, tree: Path) -> Toolchain:
    return android.write_toolchain(row.platform, row.os_floor, folder, tree)


def _ndk(row: RowPlan, folder: Path, tree: Path) -> Toolchain:
    ndk = Path(sdks.environment(row.row)[sdks.NDK])
    return android.write_ndk_toolchain(ndk, row.os_floor, folder, tree)


def _host(row: RowPlan, folder: Path, tree: Path) -> Toolchain:
    if row.platform is not host_platform():
        advice = "use 'toolchain: zig' or a toolchain file"
        raise ToolError(f"this machine's compiler cannot build {row.platform.name}; {advice}")
    compiler = row.row.env.get("CC") or os.environ.get("CC") or "cc"
    if not shutil.which(compiler):
        raise ToolError(f"there is no {compiler} on PATH; install it, or use 'toolchain: zig'")
    env = {name: os.environ[name] for name in ("CC", "CXX") if os.environ.get(name)}
    env |= dict.fromkeys(("CFLAGS", "CXXFLAGS"), f'-ffile-prefix-map="{tree}"=.')
    version = process.query([compiler, "--version"]).partition("\n")[0]
    return Toolchain(env=env, versions={"cc": version})


def _from_file(row: RowPlan, folder: Path, tree: Path) -> Toolchain:
    path = sdks.toolchain_file(row.row, tree / "source")
    if not path.is_file():
        advice = f"write {', '.join(_NAMED)}, zig or the path of a CMake toolchain file"
        raise ToolError(f"there is no toolchain {row.row.toolchain}; {advice}")
    return Toolchain(path, versions={path.name: f"sha256:{files.sha256(path)}"})


_ZIG_BY_FAMILY: dict[str, Maker] = {
    "linux": _zig_for_linux,
    "macos": _zig_for_macos,
    "ios": _zig_for_ios,
    "windows": _zig_for_windows,
    "android": _zig_for_android,
}
_NAMED: dict[str, Maker] = {
    "host": _host,
    "ndk": _ndk,
}
_SECOND = {
    "hexagon": hexagon.write_toolchain,
}


def toolchain_for(row: RowPlan, tree: Path) -> Toolchain:
    if row.platform is ANY or row.row.builder == "cibuildwheel":
        return Toolchain()
    name = row.row.toolchain.lower()
    make = _ZIG_BY_FAMILY[row.platform.family] if name == "zig" else _NAMED.get(name, _from_file)
    return make(row, files.fresh_folder(tree / "toolchain"), tree)


def second_toolchain_defines(row: RowPlan, tree: Path) -> dict[str, str]:
    """Write the row's second toolchains, and give the defines that name their CMake files."""
    return {
        define: str(_SECOND[name](files.fresh_folder(tree / "toolchain" / name), tree).cmake_file)
        for define, name in row.row.second_toolchains.items()
    }
