"""Putting into an artifact the libraries that it needs and that its users lack."""

import os
import re
import shutil
import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from crossdock.fetch import packaged
from crossdock.formats import wheel
from crossdock.formats.binary import Binary, binaries_in, read
from crossdock.support import activity, files, process
from crossdock.toolchains.sysroot import STATIC_LIBC
from crossdock.toolchains.toolchain import Toolchain

if TYPE_CHECKING:
    from crossdock.systems.linux import Linux

_GRAFT_MARK = re.compile(r"-[0-9a-f]{8}(?=\.)")


def archive(tree: Path, system: Linux, toolchain: Toolchain) -> None:
    waiting = binaries_in(tree)
    bundled = []
    while waiting:
        binary = waiting.pop()
        if not (found := list(_findable(binary, tree, system, toolchain))):
            continue
        (tree / "lib").mkdir(exist_ok=True)
        for library in found:
            if not (copy := tree / "lib" / library.name).exists():
                shutil.copyfile(library, copy)
                bundled.append(library.name)
                waiting += filter(None, [read(copy)])
        to_lib = os.path.relpath(tree / "lib", binary.path.parent)
        own = [rpath for rpath in binary.rpaths if not rpath.startswith("/")]
        rpath = ":".join(dict.fromkeys([*own, f"$ORIGIN/{to_lib}".removesuffix("/.")]))
        if rpath != ":".join(binary.rpaths):
            binary.path.chmod(binary.path.stat().st_mode | 0o200)
            process.run([packaged.patchelf(), "--set-rpath", rpath, binary.path])
    toolchain.notices.copy([*bundled, *_finish_static_programs(tree, system)], tree / "licenses")


def unpacked_wheel(path: Path, scratch: Path, system: Linux, toolchain: Toolchain) -> Path:
    """Unpack a wheel, such that each of its binaries finds the libraries that it needs."""
    tree = wheel.unpack(path, scratch / "built")
    tree = _grafted(path, tree, scratch, system, toolchain)
    bundled = [_GRAFT_MARK.sub("", library.name) for library in tree.glob("*.libs/*")]
    bundled += _finish_static_programs(tree, system)
    toolchain.notices.copy(bundled, wheel.dist_info(tree) / "licenses/bundled")
    for binary in binaries_in(tree):
        # A vendored project's install rules often give its libraries no rpath to each other.
        needs = system.unmet_needs(binary, tree)
        if any(binary.path.with_name(Path(name).name).is_file() for name in needs):
            process.run([packaged.patchelf(), "--add-rpath", "$ORIGIN", binary.path])
    return tree


def _grafted(path: Path, tree: Path, scratch: Path, system: Linux, toolchain: Toolchain) -> Path:
    """auditwheel renames what it adds, so that two wheels' copies never meet."""
    binaries = binaries_in(tree)
    if not any(any(_findable(b, tree, system, toolchain)) for b in binaries):
        return tree
    # auditwheel goes by the name's architecture, which a py3-none build leaves as the host's.
    named = scratch / f"{path.name.rpartition('-')[0]}-linux_{system.arch.machine}.whl"
    wheel.pack(tree, named, timestamp=0, compress=False)
    own = {binary.path.name for binary in binaries if binary.is_library}
    excluded = [f"--exclude={name}" for name in (*system.external, *sorted(own))]
    search = os.pathsep.join(map(str, toolchain.library_folders))
    options = ["--ldpaths", search, "--zip-compression-level", "0", "--no-update-tags", *excluded]
    repaired = files.fresh_folder(scratch / "repaired")
    env = {"PATH": f"{packaged.patchelf().parent}{os.pathsep}{os.defpath}"}
    repair = [sys.executable, "-m", "auditwheel", "repair", *options]
    process.run([*repair, "--wheel-dir", repaired, named], env=env, what="auditwheel")
    return wheel.unpack(next(repaired.iterdir()), scratch / "bundled")


def _finish_static_programs(tree: Path, system: Linux) -> list[str]:
    """Gives the libraries that are inside them."""
    static = [b for b in binaries_in(tree) if b.is_program and not b.interpreter]
    for program in static:
        if program.rpaths:  # it has no use for our default one, and glibc would crash on it
            process.run([packaged.patchelf(), "--remove-rpath", program.path])
        # GNU ld warns of this, and lld does not.
        activity.step(f"note: {program.path.name} is linked with -static; {system.static_caveat}")
    return [STATIC_LIBC] if static else []


def _findable(binary: Binary, tree: Path, system: Linux, toolchain: Toolchain) -> Iterator[Path]:
    for name in system.unmet_needs(binary, tree):
        paths = (folder / name for folder in toolchain.library_folders)
        yield from islice(filter(Path.is_file, paths), 1)
