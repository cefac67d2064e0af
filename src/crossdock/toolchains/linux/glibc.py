"""Sysroots for Linux: one with stubs of an old glibc, and one with a whole glibc for -static."""

import re
import shutil
from functools import partial
from pathlib import Path

from packaging.version import Version

from crossdock.fetch import debian, packaged
from crossdock.fetch.notices import Notices
from crossdock.hardware.architectures import ARCHES, Arch
from crossdock.support import files, process
from crossdock.support.cache import store
from crossdock.toolchains import libgcc, stubs, sysroot
from crossdock.toolchains.libgcc import target_flags

_NOTICE = "notices/glibc"
_FIND_OBJECT = Path(__file__).with_name("find_object.c")
# The rest of libgcc_s is arithmetic, some of it newer than manylinux allows. libgcc.a has that too.
_UNWINDER = re.compile("[Uu]nwind|personality|_frame|emutls")


def dynamic_sysroot(arch: Arch, floor: str) -> Path:
    name = sysroot.entry_name("glibc", f"linux-{arch.name}-{floor}")
    what = f"the C runtime for linux-{arch.name}, glibc {floor}"
    return store.provide(name, what, partial(_fill_dynamic, arch, floor))


def static_sysroot(arch: str) -> Path:
    what = f"a static glibc for {arch}"
    return store.provide(static_entry(arch).name, what, partial(_fill_static, ARCHES[arch], what))


def static_entry(arch: str) -> Path:
    return store.tools() / sysroot.entry_name("static-c", f"linux-{arch}")


def static_notices(arch: str) -> Notices:
    return Notices(of_library={sysroot.STATIC_LIBC: static_entry(arch) / _NOTICE})


def _fill_dynamic(arch: Arch, floor: str, root: Path) -> None:
    lib = libgcc.start_sysroot(arch, root)
    listed = max(floor, arch.zig_glibc, key=Version)
    with sysroot.zig_for(f"{arch.zig}-{arch.triplet.partition('-')[2]}.{listed}") as zig:
        for mode in (["-fPIE", "-pie"], ["-no-pie"]):
            for path in zig.link_inputs("main.c", "-rtlib=none", *mode):
                shutil.copyfile(path, lib / path.name)
        folders, macros = zig.headers()
    sysroot.record_headers(root, folders, macros | {"__GLIBC_MINOR__": floor.split(".")[1]})
    libraries = sorted(lib.glob("*.so.*"))
    for library in libraries if listed != floor else ():
        stubs.restrict(library, library, partial(_is_in_glibc, floor), target_flags(arch))
    unwinder = libgcc.runtime(arch) / "libgcc_s.so.1"
    stubs.restrict(unwinder, lib / unwinder.name, _is_for_unwinding, target_flags(arch))
    _add_find_object(arch, root, lib / "libgcc_eh.a")
    # glibc 2.34 took the first four into libc, and builds still name them.
    sysroot.write_empty(lib, "libpthread.so", "libdl.so", "librt.so", "libutil.so")
    sysroot.write_empty(lib, "crti.o", "crtn.o")
    for library in (*libraries, unwinder):
        (lib / f"{library.name.partition('.')[0]}.so").write_text(f"INPUT({library.name})\n")
    optional = " ".join(library.name for library in libraries)
    # The stubs also offer an obsolete atexit and pthread_atfork, which dlclose would not undo.
    (lib / "libc.so").write_text(f"GROUP(libc_nonshared.a libc.so.6 AS_NEEDED({optional}))\n")
    if (lib / "libpthread.so.0").exists():
        (lib / "libpthread.so").write_text("GROUP(libc_nonshared.a libpthread.so.0)\n")
    libgcc.stand_in_for_builtins(arch, root, target_flags(arch))


def _fill_static(arch: Arch, what: str, root: Path) -> None:
    lib, package = libgcc.start_sysroot(arch, root), f"libc6-dev-{arch.debian}-cross"
    with files.scratch_folder() as unpacked:
        debian.extract_alone(what, debian.host_arch(), [package, "base-files"], unpacked)
        for path in unpacked.glob("usr/*-linux-*/lib/*.[ao]"):
            content = path.read_bytes()
            if content.startswith(b"/*"):  # a linker script, with absolute paths
                content = re.sub(rb"/usr/\S+/", b"", content)
            (lib / path.name).write_bytes(content)
        notice = files.fresh_folder(root / _NOTICE)
        for text in (f"doc/{package}/copyright", "common-licenses/LGPL-2.1"):
            shutil.copyfile(unpacked / "usr/share" / text, notice / Path(text).name)


def _add_find_object(arch: Arch, root: Path, archive: Path) -> None:
    flags = [*target_flags(arch), *sysroot.header_flags(root), "-O2", "-fPIC"]
    with files.scratch_folder() as scratch:
        strict = ("-Wall", "-Wextra", "-Werror")
        process.run([packaged.zig(), "clang", *flags, *strict, "-c", _FIND_OBJECT], cwd=scratch)
        sysroot.add_to_archive(archive, *scratch.iterdir())


def _is_in_glibc(floor: str, symbol: stubs.Symbol) -> bool:
    return Version(symbol.version.removeprefix("GLIBC_")) <= Version(floor)


def _is_for_unwinding(symbol: stubs.Symbol) -> bool:
    return bool(_UNWINDER.search(symbol.name))
