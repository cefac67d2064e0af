"""Putting into an artifact the DLLs that it imports and that its users lack."""

import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from crossdock.formats import wheel
from crossdock.formats.binary import binaries_in, read
from crossdock.support import files, process
from crossdock.systems.base import System
from crossdock.systems.windows.audit import unmet_needs
from crossdock.toolchains.toolchain import Toolchain


def add_libraries(tree: Path, licences: Path, system: System, toolchain: Toolchain) -> None:
    """The C++ runtime's DLL goes where Windows looks first: beside each binary that imports it."""
    ours = {dll.name: dll for folder in toolchain.library_folders for dll in folder.glob("*.dll")}
    bundled = set()
    for binary in binaries_in(tree) if ours else ():
        for name in ours.keys() & unmet_needs(binary, tree, system):
            shutil.copyfile(ours[name], binary.path.with_name(name))
            bundled.add(name)
    toolchain.notices.copy(bundled, licences)


def unpacked_wheel(path: Path, scratch: Path, system: System, toolchain: Toolchain) -> Path:
    """Unpack a wheel, such that each of its binaries finds the DLLs that it imports."""
    tree = wheel.unpack(path, scratch / "built")
    licences = Path(wheel.dist_info(tree).name, "licenses/bundled")
    add_libraries(tree, tree / licences, system, toolchain)
    binaries = binaries_in(tree)
    modules = [binary for binary in binaries if binary.path.suffix == ".pyd"]
    wanted = {name.lower() for binary in binaries for name in unmet_needs(binary, tree, system)}
    built = list(_built_dlls(toolchain, system)) if modules and wanted else []
    # The audit names any that is nowhere to be found.
    if not built or not wanted <= {dll.name.lower() for dll in built}:
        return tree
    # delvewheel renames what it adds, so that two wheels' copies never meet.
    named = scratch / f"{path.name.rpartition('-')[0]}-{system.wheel_tag}.whl"
    wheel.pack(tree, named, timestamp=0, compress=False)
    folders = [*(dll.parent for dll in built), *toolchain.library_folders]
    search = os.pathsep.join(map(str, dict.fromkeys(filter(Path.is_dir, folders))))
    met = {name for binary in binaries for name in binary.needed if name.lower() not in wanted}
    excluded = os.pathsep.join([*system.external, *sorted(met)])
    options = ["--add-path", search, "--exclude", excluded, "--analyze-existing", "--no-diagnostic"]
    repaired = files.fresh_folder(scratch / "repaired")
    repair = [sys.executable, "-m", "delvewheel", "repair", *options]
    process.run([*repair, "--wheel-dir", repaired, named], env={"PATH": ""}, what="delvewheel")
    tree = wheel.unpack(next(repaired.iterdir()), scratch / "bundled")
    added = (f"{dll.stem.rpartition('-')[0]}.dll" for dll in tree.rglob("*.dll"))
    toolchain.notices.copy(added, tree / licences)
    return tree


def _built_dlls(toolchain: Toolchain, system: System) -> Iterator[Path]:
    """Those that the build made, and those in its source."""
    for path in files.walk(toolchain.build_tree) if toolchain.build_tree else ():
        is_dll = path.suffix.lower() == ".dll" and path.is_file()
        if is_dll and (binary := read(path)) and binary.machine == system.machine:
            yield path
