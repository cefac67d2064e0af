"""The toolchain for Linux with musl: that of any Linux, with another C library and unwinder."""

import shutil
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from crossdock.hardware.architectures import ARCHES, Arch
from crossdock.support import files
from crossdock.support.cache import store
from crossdock.toolchains import linux
from crossdock.toolchains.linux import cxx
from crossdock.toolchains.linux.system_libraries import ZLIB, SystemLibraries
from crossdock.toolchains.musl import for_python, libc, libraries
from crossdock.toolchains.toolchain import Toolchain


def write_toolchain(
    arch: Arch, folder: Path, tree: Path, packages: Sequence[str] = (), flags: Sequence[str] = ()
) -> Toolchain:
    extra = libraries.system_libraries(arch, packages, partial(_write, arch))
    return _write(arch, folder, tree, extra, flags)


def write_for_python(arch: Arch, folder: Path, tree: Path) -> Toolchain:
    """With the libraries that CPython's own modules need."""
    own = libraries.system_libraries(arch, ["libffi-dev"], partial(_write, arch))
    toolchain = _write(arch, folder, tree, replace(own, roots=(*own.roots, for_python.root(arch))))
    return replace(toolchain, env={**toolchain.env, "LIBS": for_python.LINK_FLAGS})


def library_root(arch: Arch) -> Path:
    """All that musllinux lets a binary assume, for QEMU to run it among."""
    real, name = libc.loader(arch), libc.loader_name(arch)
    zlib = libraries.root(arch, ZLIB, partial(_write, arch))

    def fill(root: Path) -> None:
        files.copy(real, root / "lib" / name)
        shutil.copyfile(zlib / "usr/lib/libz.so.1", root / "lib/libz.so.1")
        # Without it, the loader would also search this machine's /usr/local/lib.
        files.write_atomically(root / "etc" / name.replace(".so.1", ".path"), "/lib\n")

    return store.provide(f"with-zlib-{real.parent.name}", f"a root for musl-{arch.name}", fill)


def libcxx(arch: str, floor: str) -> Path:
    def fill(entry: Path) -> None:
        with files.scratch_folder() as scratch:
            commands = _write(ARCHES[arch], scratch, scratch).env
            cxx.fill_libcxx(arch, floor, commands, entry)

    return store.provide(cxx.libcxx_entry(arch, floor).name, f"libc++ for musl-{arch}", fill)


def _write(
    arch: Arch,
    folder: Path,
    tree: Path,
    extra: SystemLibraries = SystemLibraries(),  # noqa: B008
    flags: Sequence[str] = (),
) -> Toolchain:
    root = libc.root(arch)
    c_library = linux.CLibrary(
        root,
        arch.triplet.replace("gnu", "musl"),
        [*libc.target_flags(arch), "--unwindlib=libunwind"],
        libc.notices(arch),
    )
    cxx_library = cxx.own_libcxx(arch, cxx.MUSL, root, libcxx)
    return linux.write_commands(c_library, cxx_library, folder, tree, extra, flags)
