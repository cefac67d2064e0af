"""The toolchain that a row asks for: ours, the machine's, the NDK or a toolchain file."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from crossdock.build import sdks
from crossdock.matrix.model import Row
from crossdock.support import files, process
from crossdock.support.errors import ToolError
from crossdock.systems import host_platform
from crossdock.systems.base import System
from crossdock.toolchains.toolchain import Toolchain
lazy from crossdock.build import symbols
lazy from crossdock.toolchains import android, hexagon


def refusals(row: Row, system: System, root: Path) -> Iterator[tuple[str, str]]:
    name, host = row.toolchain.lower(), host_platform()
    if system.is_portable or row.builder == "cibuildwheel" or name in ("zig", "ndk"):
        return
    if name == "host":
        # A row that names its runner is meant for another machine.
        is_elsewhere = system.can_build and ("runner" in row.model_fields_set or not host.can_build)
        if system.name != host.name and not is_elsewhere:
            advice = "use 'toolchain: zig', a toolchain file, or a 'runner' of that platform"
            yield "toolchain", f"this machine's compiler cannot build {system.name}; {advice}"
    elif not name.startswith("$") and not (root / row.toolchain).is_file():
        advice = "write zig, host, ndk or the path of a CMake toolchain file"
        yield "toolchain", f"there is no toolchain {row.toolchain}; {advice}"


def toolchain_for(row: Row, system: System, tree: Path, root: Path) -> Toolchain:
    if system.is_portable or row.builder == "cibuildwheel":
        return Toolchain()
    match row.toolchain.lower():
        case "zig":
            toolchain = system.toolchain(files.fresh_folder(tree / "toolchain"), tree)
            if system.is_elf:
                symbols.record(tree / "toolchain", tree)
            return toolchain
        case "ndk":
            return android.ndk_toolchain(Path(sdks.environment(row)[sdks.NDK]), tree)
        case "host":
            if system.name != host_platform().name:
                raise ToolError(f"this machine's compiler cannot build {system.name}")
            return _host(row, tree)
    if not (path := sdks.toolchain_file(row, root)).is_file():
        raise ToolError(f"there is no toolchain file {row.toolchain}, or git ignores it")
    return Toolchain(file=path, versions={path.name: f"sha256:{files.sha256(path)}"})


def _host(row: Row, tree: Path) -> Toolchain:
    compiler = row.env.get("CC") or os.environ.get("CC") or "cc"
    if not shutil.which(compiler):
        raise ToolError(f"there is no {compiler} on PATH; install it, or use 'toolchain: zig'")
    env = {name: os.environ[name] for name in ("CC", "CXX") if os.environ.get(name)}
    env |= dict.fromkeys(("CFLAGS", "CXXFLAGS"), f'-ffile-prefix-map="{tree}"=.')
    version = process.query([compiler, "--version"]).partition("\n")[0]
    return Toolchain(env=env, versions={"cc": version})


def second_toolchain_defines(row: Row, tree: Path) -> dict[str, str]:
    """Write the row's second toolchains, and give the defines that name their toolchain files."""
    return {
        define: str(
            hexagon.write_toolchain(files.fresh_folder(tree / "toolchain" / name), tree).file
        )
        for define, name in row.second_toolchains.items()
    }
