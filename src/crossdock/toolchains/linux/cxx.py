"""The C++ library on Linux: the system's libstdc++ where the floor has one of Debian's.

Below that it is libc++. manylinux's images fill the gap to an old libstdc++ with Red Hat's
libstdc++_nonshared.a, which no other distribution has. An ordinary libstdc++.a cannot stand in: it
needs a new glibc, and would give each binary its own error categories and empty string.
"""

import shutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from packaging.version import Version

from crossdock.fetch import debian
from crossdock.fetch.notices import Notices
from crossdock.hardware.architectures import ARCHES, Arch
from crossdock.support import files, process
from crossdock.support.cache import store
from crossdock.toolchains import libcxx, scripts, sysroot
from crossdock.toolchains.libcxx import prebuilt

SHARED_LIBCXX = "libc++_shared.so"
MUSL = "musl"  # in place of a glibc floor
_GCC = frozendict({debian.STABLE: 14, debian.OLDSTABLE: 12})


@dataclass(frozen=True)
class CxxLibrary:
    entry: Path  # in the cache, once a build has needed it; it has lib/
    provide: str  # the shell code that makes it
    flags: list[str]
    is_shipped: bool = False  # else the system has it, and even its headers are in the entry
    notices: Notices = field(default_factory=Notices)
    versions: Mapping[str, str] = frozendict()


def cxx_library(
    arch: Arch, floor: str, root: Path, make_libcxx: Callable[[str, str], Path]
) -> CxxLibrary:
    for suite in _GCC:
        if Version(floor) >= Version(debian.GLIBC[suite]):
            entry = _libstdcxx_entry(arch.name, suite)
            folders = (f"{entry}/include/{name}" for name in ("", "target", "backward"))
            flags = ["-stdlib=libstdc++", *(w for f in folders for w in ("-stdlib++-isystem", f))]
            return CxxLibrary(entry, scripts.provide(entry, libstdcxx, arch.name, suite), flags)
    library = own_libcxx(arch, floor, root, make_libcxx)
    if not _is_prebuilt(arch.name, floor):
        return library
    return replace(library, versions=sysroot.versions(prebuilt.original(arch)))


def own_libcxx(
    arch: Arch, floor: str, root: Path, make_libcxx: Callable[[str, str], Path]
) -> CxxLibrary:
    entry = libcxx_entry(arch.name, floor)
    # Types are compared by name, as with GCC. Binaries do not always share their addresses.
    flags = libcxx.header_flags(root, TYPEINFO_COMPARISON_IMPLEMENTATION=2)
    provide = scripts.provide(entry, make_libcxx, arch.name, floor)
    return CxxLibrary(entry, provide, flags, True, libcxx.notices(entry, SHARED_LIBCXX))


def libstdcxx(arch: str, suite: str) -> Path:
    fill = partial(_fill_libstdcxx, ARCHES[arch], suite)
    return store.provide(_libstdcxx_entry(arch, suite).name, f"libstdc++ for {arch}", fill)


def libcxx_entry(arch: str, floor: str) -> Path:
    origin = "-from-debian" * _is_prebuilt(arch, floor)
    return store.tools() / libcxx.entry_name(f"linux-{arch}-{floor}{origin}")


def fill_libcxx(arch: str, floor: str, commands: Mapping[str, str], entry: Path) -> None:
    """`commands` has the toolchain's CC and CXX."""
    cc, cxx = commands["CC"], commands["CXX"]
    flags = ("-fPIC", "-fvisibility=hidden", "-fvisibility-inlines-hidden")
    lib = files.fresh_folder(entry / "lib")
    if _is_prebuilt(arch, floor):
        archive = prebuilt.adapt(ARCHES[arch], cxx, entry, flags).move_into(lib)
    else:
        archive = libcxx.compile_runtime(cxx, entry, flags).move_into(lib)
    with files.scratch_folder() as scratch:
        # A version of its own keeps its symbols and libstdc++'s apart in one process.
        (scratch / "versions").write_text("LLVM_CXX { global: *; };")
        options = f"-Wl,--version-script=versions,-soname,{SHARED_LIBCXX},--gc-sections,-z,defs"
        whole = ("-Xlinker", "--whole-archive", archive, "-Xlinker", "--no-whole-archive")
        link: process.Command = [cc, "-shared", "-s", options, *whole, "-lm"]
        process.run([*link, "-o", lib / SHARED_LIBCXX], cwd=scratch)
    archive.rename(lib / "libc++_static.a")
    _write_link_names(lib, f"AS_NEEDED({SHARED_LIBCXX})", "libc++_static.a")
    sysroot.write_empty(lib, "libstdc++fs.a", "libc++fs.a", "libsupc++.a", "libc++abi.a")


def _is_prebuilt(arch: str, floor: str) -> bool:
    return floor != MUSL and arch in prebuilt.ARCHES


def _libstdcxx_entry(arch: str, suite: str) -> Path:
    return store.tools() / sysroot.entry_name(f"libstdc++{_GCC[suite]}", arch)


def _fill_libstdcxx(arch: Arch, suite: str, entry: Path) -> None:
    gcc, lib = _GCC[suite], files.fresh_folder(entry / "lib")
    packages = [f"{name}-{arch.debian}-cross" for name in (f"libstdc++-{gcc}-dev", "libstdc++6")]
    with files.scratch_folder() as root:
        debian.extract_alone(
            f"libstdc++ for {arch.name}", debian.host_arch(), packages, root, suite
        )
        headers = next(root.glob(f"usr/*/include/c++/{gcc}")).move(entry / "include")
        next(headers.glob("*-linux-*")).rename(headers / "target")
        for path in (*root.glob("usr/lib/gcc-cross/*/*/*.a"), *root.glob("usr/*/lib/*.so.6")):
            shutil.copyfile(path, lib / path.name)
    (lib / "libstdc++.a").rename(lib / "libstdc++_static.a")
    _write_link_names(lib, "libstdc++.so.6", "libstdc++_static.a")


def _write_link_names(lib: Path, shared: str, static: str) -> None:
    """A build that names either library means the one that the compiler uses."""
    for name in ("c++", "stdc++"):
        (lib / f"lib{name}.so").write_text(f"INPUT({shared})\n")
        (lib / f"lib{name}.a").write_text(f"INPUT({static})\n")
