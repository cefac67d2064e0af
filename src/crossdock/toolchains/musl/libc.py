"""A sysroot with musl: Debian's build of it, under the name that Alpine gives it."""

import shutil
from functools import cache, partial
from pathlib import Path

from crossdock.fetch import debian, packaged
from crossdock.fetch.notices import Notices
from crossdock.formats.binary import parse_elf
from crossdock.hardware.architectures import Arch
from crossdock.support import files, process
from crossdock.support.cache import store
from crossdock.toolchains import libcxx, libgcc, sysroot

# Kept from every link, so that no probe finds what an older musl 1.2 lacks.
TOO_NEW = frozendict.fromkeys(("preadv2", "pwritev2", "statx"), "1.2.5")
_ALPINE = frozendict(i686="x86", armv7l="armv7")
_NOTICE = "notices/musl"
_LOADER = "loader"
_UNWINDER = ("libunwind.cpp", "Unwind-EHABI.cpp", "UnwindLevel1*.c", "UnwindReg*.S", "gcc_pers*.c")


def target_flags(arch: Arch) -> list[str]:
    target, *others = libgcc.target_flags(arch)
    return [target.replace("gnu", "musl"), *others]


def soname(arch: Arch) -> str:
    return f"libc.musl-{_ALPINE.get(arch.machine, arch.machine)}.so.1"


def loader_name(arch: Arch) -> str:
    return f"ld-musl-{libgcc.runtime_suffix(arch)}.so.1"


def loader(arch: Arch) -> Path:
    """The real library, which is also the program that loads the others."""
    return root(arch) / _LOADER


def root(arch: Arch) -> Path:
    name, what = sysroot.entry_name("musl", arch.name), f"musl for {arch.name}"
    return store.provide(name, what, partial(_fill, arch, what))


def notices(arch: Arch) -> Notices:
    return Notices(of_library={sysroot.STATIC_LIBC: root(arch) / _NOTICE})


@cache
def exports(arch: Arch) -> set[str]:
    parsed = parse_elf(loader(arch))
    return {str(s.name) for s in parsed.dynamic_symbols if s.shndx} - TOO_NEW.keys()


def _fill(arch: Arch, what: str, folder: Path) -> None:
    lib = libgcc.start_sysroot(arch, folder)
    with files.scratch_folder() as unpacked:
        debian.extract_alone(what, arch.debian, ["musl", "musl-dev"], unpacked)
        for path in unpacked.glob("usr/lib/*-linux-musl*/*.[ao]"):
            shutil.copyfile(path, lib / path.name)
        shutil.copy(next(unpacked.glob("usr/lib/*-linux-musl*/libc.so")), folder / _LOADER)
        notice = files.fresh_folder(folder / _NOTICE) / "copyright"
        shutil.copyfile(sysroot.library() / "libc/musl/COPYRIGHT", notice)
        versions = sysroot.versions(folder) | {"musl": debian.version(unpacked, "musl")}
    sysroot.record_versions(folder, versions)
    _write_for_linking(folder / _LOADER, lib / "libc.so", soname(arch))
    abi = arch.triplet.partition("-")[2].replace("gnu", "musl")
    with sysroot.zig_for(f"{arch.zig}-{abi}") as zig:
        sysroot.record_headers(folder, *zig.headers())
    libgcc.stand_in_for_builtins(arch, folder, target_flags(arch))
    # musllinux promises no libgcc_s. LLVM's unwinder has no state, so each binary gets a copy.
    flags = [*sysroot.header_flags(folder), *target_flags(arch), "-fPIC", "-fvisibility=hidden"]
    libcxx.compile_unwinder(lib / "libunwind.a", flags, _UNWINDER)
    for name in ("libgcc_s.so", "libgcc_eh.a"):
        (lib / name).write_text("INPUT(-lunwind)\n")


def _write_for_linking(real: Path, path: Path, name: str) -> None:
    content = real.read_bytes()
    for symbol in (f"\0{symbol}\0".encode() for symbol in TOO_NEW):
        content = content.replace(symbol, symbol[:-2] + b"?\0")  # a name that C cannot spell
    path.write_bytes(content)
    process.run([packaged.patchelf(), "--set-soname", name, path])
