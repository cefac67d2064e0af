"""How CMake is told of a toolchain. What differs by system is CMake code, in cmake_systems/."""

import os
from pathlib import Path

from crossdock.support import files
from crossdock.support.cache import store
from crossdock.systems.base import System
from crossdock.toolchains.toolchain import Toolchain

# Set, it starts every custom command through the emulator, which passes on all but built programs.
EMULATE_COMMANDS = "CROSSDOCK_EMULATE_COMMANDS"
_CODE = Path(__file__).with_name("cmake_systems")
_COMPILERS = {"CC": "C", "CXX": "CXX", "RC": "RC"}
_TOOLS = ("AR", "RANLIB", "STRIP", "OBJCOPY", "INSTALL_NAME_TOOL")


def environment(toolchain: Toolchain, system: System, tree: Path) -> dict[str, str]:
    """The toolchain's variables, and the one that names its CMake toolchain file."""
    if toolchain.kind in ("zig", "ndk"):
        path = tree / "toolchain.cmake"
        files.write_atomically(path, _text(toolchain, system, tree))
        return {"CMAKE_TOOLCHAIN_FILE": str(path), **toolchain.env}
    file = {"CMAKE_TOOLCHAIN_FILE": str(toolchain.file)} if toolchain.file else {}
    return {**file, **toolchain.env}


def _text(toolchain: Toolchain, system: System, tree: Path) -> str:
    values = {"CROSSDOCK_FLOOR": system.floor, "CROSSDOCK_TRIPLET": system.arch.triplet}
    values["CROSSDOCK_TREE"] = str(tree)
    values["CROSSDOCK_SHIPS_CXX_RUNTIME"] = str(toolchain.ships_cxx_runtime)
    roots, commands = list(toolchain.roots), toolchain.env
    if is_ours := toolchain.kind == "zig":
        roots += [tree, store.tools()]
        values |= {"CMAKE_SYSTEM_NAME": system.os_name, "CMAKE_SYSTEM_PROCESSOR": system.processor}
        values |= {
            f"CMAKE_{v}_COMPILER": commands[k] for k, v in _COMPILERS.items() if k in commands
        }
    values["CROSSDOCK_ROOTS"] = ";".join(map(str, roots))
    values["CROSSDOCK_PKG_CONFIG"] = os.pathsep.join(map(str, toolchain.pkg_config or roots[:1]))
    lines = [f"set({name} [=[{value}]=])" for name, value in values.items()]
    lines += [
        f'set(CMAKE_{n} [=[{commands[n]}]=] CACHE FILEPATH "")' for n in _TOOLS if n in commands
    ]
    return "\n".join([*lines, f"include([=[{_CODE}/{'common' if is_ours else 'ndk'}.cmake]=])\n"])
