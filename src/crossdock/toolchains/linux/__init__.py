"""The toolchain for Linux: zig's clang and lld, stubs of an old glibc, and GCC's own runtime."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from crossdock.fetch.notices import Notices
from crossdock.hardware.architectures import ARCHES, Arch
from crossdock.support import files
from crossdock.support.cache import store
from crossdock.toolchains import binutils, clang, libgcc, scripts
from crossdock.toolchains.linux import cxx, glibc, profiling
from crossdock.toolchains.linux.system_libraries import SystemLibraries
from crossdock.toolchains.toolchain import Toolchain

_IF_CXX = 'case "$0 $* " in *c++[-\\ ]* | *.cpp\\ * | *.cc\\ * | *.cxx\\ * | *.C\\ *) {} ;; esac'
# A vendored configure script is seldom given --host, and would try to run what it compiles.
# One that is given another compiler builds for this machine.
_CONFIG_SITE = """\
case ${{CC:-{folder}/}} in *{folder}/*)
    cross_compiling=yes
    host_alias={triplet}
esac
"""


@dataclass(frozen=True)
class CLibrary:
    root: Path  # its sysroot
    triplet: str
    flags: Sequence[str]  # for clang: the target and its unwinder
    notices: Notices
    if_static: str = ""  # shell code for a compiler that is given -static
    before_link: str = ""


def write_toolchain(
    arch: Arch,
    floor: str,
    folder: Path,
    build_tree: Path,
    extra: SystemLibraries = SystemLibraries(),  # noqa: B008
    more_flags: Sequence[str] = (),
) -> Toolchain:
    """Write the commands for glibc `floor` and later into `folder`."""
    root, static = glibc.dynamic_sysroot(arch, floor), glibc.static_entry(arch.name)
    libc = CLibrary(
        *(root, arch.triplet, [*libgcc.target_flags(arch), "--unwindlib=libgcc"]),
        notices=glibc.static_notices(arch.name),
        if_static=f"{scripts.provide(static, glibc.static_sysroot, arch.name)}\n"
        f'set -- {shlex.quote(f"--sysroot={static}")} "$@"',
        before_link=profiling.linker_prelude(arch.name),
    )
    library = cxx.cxx_library(arch, floor, root, libcxx)
    return write_commands(libc, library, folder, build_tree, extra, more_flags)


def write_commands(
    libc: CLibrary,
    library: cxx.CxxLibrary,
    folder: Path,
    build_tree: Path,
    extra: SystemLibraries,
    more_flags: Sequence[str],
) -> Toolchain:
    flags = [*libc.flags, *library.flags, *more_flags, *extra.flags]
    # Debian's headers come last, so that the C library is ours and not theirs.
    flags += [f"-idirafter{headers}" for headers in extra.header_folders]
    library_folders = (library.entry / "lib", *extra.library_folders)
    tools = binutils.write_commands(folder)
    toolchain = clang.write_commands(
        *(libc.root, flags, folder, build_tree),
        linker=f"{libc.before_link}\n{_linker(library, library_folders)}",
        tools=tools,
        if_static=libc.if_static,
        prelude="" if library.is_shipped else _IF_CXX.format(library.provide),
    )
    site = folder / "config.site"
    site.write_text(_CONFIG_SITE.format(folder=shlex.quote(str(build_tree)), triplet=libc.triplet))
    env = {**toolchain.env, "CONFIG_SITE": str(site)}
    if library.is_shipped:
        env["LD_LIBRARY_PATH"] = str(library_folders[0])  # for what a build starts by itself
    return replace(
        toolchain,
        env=env,
        versions={**toolchain.versions, **library.versions, **extra.versions},
        roots=(*toolchain.roots, *extra.roots),
        pkg_config=extra.pkg_config,
        library_folders=library_folders,
        ships_cxx_runtime=library.is_shipped,
        notices=extra.notices | library.notices | libc.notices,
        programs=(*tools.values(), profiling.write_profdata(folder)),
    )


def libcxx(arch: str, floor: str) -> Path:
    def fill(entry: Path) -> None:
        with files.scratch_folder() as scratch:
            commands = write_toolchain(ARCHES[arch], floor, scratch, scratch).env
            cxx.fill_libcxx(arch, floor, commands, entry)

    return store.provide(cxx.libcxx_entry(arch, floor).name, f"libc++ for linux-{arch}", fill)


def _linker(library: cxx.CxxLibrary, library_folders: Sequence[Path]) -> str:
    # Our folders come last, so that a project's own copy of a library is found first.
    return f"""\
{scripts.LIST_LIBRARIES}
for name in $libraries; do
    case $name in c++* | stdc++* | supc++) {library.provide} ;; esac
done
exec {clang.elf_linker()} --exclude-libs=libc++_static.a "$@" \\
    {shlex.join(f"-L{folder}" for folder in library_folders)}"""
