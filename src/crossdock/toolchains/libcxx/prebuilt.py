"""Debian's build of libc++, adapted to an old glibc. Compiling it would take a minute."""

import shutil
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from crossdock.fetch import build_tools, debian, llvm
from crossdock.hardware.architectures import Arch
from crossdock.support import files, process
from crossdock.support.cache import store
from crossdock.toolchains import libcxx, sysroot

# On x86 Debian's needs SSE2, and on armv7 it has a wider time_t. The other ports are untested.
ARCHES = ("x64", "arm64", "riscv64")
_PACKAGE, _ARCHIVE = f"libc++-{llvm.RELEASE}-dev", "libc++.a"
# Debian's compare types by address, and need glibc 2.18.
_RECOMPILED = ("private_typeinfo.cpp", "cxa_thread_atexit.cpp")
_COPY_FILE_RANGE = Path(__file__).with_name("copy_file_range.cpp")
_PARSERS = [f"{text}to{number}" for text in ("str", "wcs") for number in ("l", "ll", "ul", "ull")]
# What it calls of a newer glibc, and what it would call if it were compiled for an old one.
_RENAMED = frozendict(
    {f"__isoc23_{name}": name for name in _PARSERS},
    __isoc23_sscanf="__isoc99_sscanf",
    copy_file_range="__libcxx_copy_file_range",
)


def original(arch: Arch) -> Path:
    """A folder that has the static library as Debian built it."""
    name, what = sysroot.entry_name("debian-libc++", arch.name), f"libc++ for {arch.name}"
    return store.provide(name, what, partial(_fill, arch, what))


def adapt(arch: Arch, compiler: str, entry: Path, flags: Sequence[str]) -> Path:
    """Make libc++.a in `entry`, with the same contents as if it were compiled there."""
    archive = entry / _ARCHIVE
    options = [f"--redefine-sym={old}={new}" for old, new in _RENAMED.items()]
    # objcopy would leave the first of these out of step, and the second names libraries to link.
    options += ["--remove-section=.llvm_addrsig", "--remove-section=.deplibs"]
    copy: process.Command = ["-D", *options, original(arch) / _ARCHIVE, archive]
    process.run([*build_tools.command("objcopy"), *copy], what="adapting libc++")
    archive.chmod(0o644)
    sysroot.remove_from_archive(archive, *(f"{name}.o" for name in _RECOMPILED))
    sources = [sysroot.library() / "libcxxabi/src" / name for name in _RECOMPILED]
    return libcxx.compile_sources(compiler, entry, flags, [*sources, _COPY_FILE_RANGE])


def _fill(arch: Arch, what: str, entry: Path) -> None:
    path = f"usr/lib/{arch.triplet}/{_ARCHIVE}"
    with files.scratch_folder() as root:
        debian.extract_alone(what, arch.debian, [_PACKAGE], root, only=[path])
        shutil.copyfile(root / path, entry / _ARCHIVE)
        version = debian.version(root, _PACKAGE)
    sysroot.record_versions(entry, dict.fromkeys(("libc++", "libc++abi"), version))
