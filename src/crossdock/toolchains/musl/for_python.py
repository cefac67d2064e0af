"""The libraries behind `ssl`, `sqlite3` and the like, for the Python that runs the checks.

Compiling them would take longer than that Python does. They are Debian's static builds for glibc,
which need little that musl lacks. Nothing that is shipped may link them.
"""

import shutil
from functools import partial
from pathlib import Path

from crossdock.fetch import debian, packaged
from crossdock.hardware.architectures import Arch
from crossdock.support import files
from crossdock.support.cache import store
from crossdock.support.cache.keys import short_digest
from crossdock.toolchains import libcxx, sysroot
from crossdock.toolchains.musl import libc

# Debian 13's OpenSSL needs the last two.
LINK_FLAGS = "-lglibc_names -lzstd -lz"
_PACKAGES = ("libbz2-dev", "liblzma-dev", "libsqlite3-dev", "libssl-dev", "libzstd-dev")
_NAMES = Path(__file__).with_name("glibc_names.c")


def root(arch: Arch) -> Path:
    name = f"python-libraries-musl-{arch.name}-{short_digest(_PACKAGES, files.sha256(_NAMES))}"
    what = f"Python's libraries for musl-{arch.name}"
    return store.provide(name, what, partial(_fill, arch, what))


def _fill(arch: Arch, what: str, folder: Path) -> None:
    with files.scratch_folder() as unpacked:
        # Later suites have a wider time_t on armv7.
        suite = debian.oldest_suite(arch.debian)
        debian.extract_alone(what, arch.debian, _PACKAGES, unpacked, suite)
        for name in ("usr/include", f"usr/include/{arch.triplet}"):
            shutil.copytree(unpacked / name, folder / "usr/include", dirs_exist_ok=True)
        lib = files.fresh_folder(folder / "usr/lib")
        for archive in unpacked.glob(f"usr/lib/{arch.triplet}/*.a"):
            archive.move_into(lib)
    flags = [*libc.target_flags(arch), "-O1", "-fPIC", "-ffreestanding", "-nostdinc"]
    flags.append(f"-isystem{sysroot.library() / 'include'}")
    libcxx.compile_archive(lib / "libglibc_names.a", [packaged.zig(), "clang", *flags], [_NAMES])
