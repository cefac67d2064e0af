"""Putting the C++ runtime's DLL where Windows looks for it: beside each binary that imports it."""

import shutil
from pathlib import Path

from crossdock.formats.binary import binaries_in
from crossdock.systems.base import System
from crossdock.toolchains.toolchain import Toolchain


def add_libraries(tree: Path, licences: Path, system: System, toolchain: Toolchain) -> None:
    ours = {dll.name: dll for folder in toolchain.library_folders for dll in folder.glob("*.dll")}
    bundled = set()
    for binary in binaries_in(tree) if ours else ():
        for name in ours.keys() & binary.needed:
            if not system.is_external(name):
                shutil.copyfile(ours[name], binary.path.with_name(name))
                bundled.add(name)
    toolchain.notices.copy(bundled, licences)
