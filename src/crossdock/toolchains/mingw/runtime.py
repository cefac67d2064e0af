"""The sysroot for Windows: MinGW-w64 on the UCRT, with compiler-rt and LLVM's unwinder."""

import shutil
from functools import partial
from pathlib import Path

from crossdock.fetch import debian, llvm
from crossdock.hardware.architectures import Arch
from crossdock.support import files
from crossdock.support.cache import store
from crossdock.toolchains import libcxx, sysroot
from crossdock.toolchains.mingw import from_source

_BUILTINS = f"libclang-rt-{llvm.RELEASE}-dev-win"
_PACKAGED = frozendict(x64=("mingw-w64-ucrt64-dev", "mingw-w64-common"))
_UNWINDER = ("Unwind-seh.cpp", "libunwind.cpp", "UnwindLevel1*.c", "UnwindRegisters*.S")
# compiler-rt and the C library hold what is in these.
_MERGED = "gcc gcc_eh gcc_s unwind atomic pthread winpthread ssp ssp_nonshared"


def is_packaged(arch: Arch) -> bool:
    return arch.name in _PACKAGED


def c_runtime(arch: Arch) -> Path:
    name = sysroot.entry_name("c", f"windows-{arch.name}")
    return store.provide(name, f"the C runtime for windows-{arch.name}", partial(_fill, arch))


def target_flags(arch: Arch, root: Path) -> list[str]:
    # Windows 10 needs SSE2, which MSVC uses in place of the x87.
    baseline = ("-march=pentium4",) if arch.name == "x86" else arch.flags
    return [f"--target={arch.machine}-w64-windows-gnu", f"-idirafter{root / 'include'}", *baseline]


def header_folders(root: Path) -> list[Path]:
    return [root / "include", *sysroot.header_folders(root)]


def _fill(arch: Arch, root: Path) -> None:
    mingw, lib = _PACKAGED.get(arch.name, ()), root / "lib"
    with files.scratch_folder() as unpacked:
        debian.extract_alone("MinGW's runtime", debian.host_arch(), [_BUILTINS, *mingw], unpacked)
        versions = {"compiler-rt": debian.version(unpacked, _BUILTINS)}
        if mingw:
            versions["mingw-w64"] = debian.version(unpacked, mingw[0])
            _take_package(arch, next(unpacked.glob("usr/*-w64-mingw32*")), root)
        else:
            from_source.fill(arch, root)
        builtins = next(unpacked.glob(f"usr/lib/**/libclang_rt.builtins-{arch.qemu}.a"))
        helpers = builtins.move(sysroot.builtins(root, target_flags(arch, root)))
    sysroot.record_versions(root, versions)
    _add_unwinder(arch, root, helpers)
    sysroot.write_empty(lib, *(f"lib{name}.a" for name in _MERGED.split()))


def _take_package(arch: Arch, package: Path, root: Path) -> None:
    shutil.copytree(package, root, dirs_exist_ok=True, ignore=shutil.ignore_patterns("*.dll*"))
    # A program that uses threads still needs no DLL beyond Windows' own.
    sysroot.add_to_archive(root / "lib/libmingwex.a", root / "lib/libwinpthread.a")
    with sysroot.zig_for(f"{arch.zig}-windows-gnu") as zig:
        macros = zig.headers()[1].items()
    sysroot.record_headers(root, (), {k: v for k, v in macros if k.startswith("_LIBCPP")})


def _add_unwinder(arch: Arch, root: Path, archive: Path) -> None:
    """Windows does the unwinding. This has no state, so each binary can have a copy."""
    flags = [*sysroot.header_flags(root), *target_flags(arch, root)]
    libcxx.compile_unwinder(archive, flags, _UNWINDER)
