"""Debian's libraries for the target: zlib, and those that a row names under `packages`."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from packaging.version import Version

from crossdock.fetch import debian, notices
from crossdock.fetch.notices import Notices
from crossdock.hardware.architectures import Arch
from crossdock.support import files
from crossdock.support.cache import store

# These come from our sysroot when linking, and from the target's root when running.
_LIBC_NAMES = ("c", "m", "dl", "rt", "pthread", "util", "resolv", "stdc++", "gcc_s")
# Every manylinux system has it, so projects use it without asking.
ZLIB = "zlib1g-dev"


@dataclass(frozen=True)
class SystemLibraries:
    roots: tuple[Path, ...] = ()
    triplet: str = ""
    versions: Mapping[str, str] = frozendict()
    notices: Notices = field(default_factory=Notices)
    flags: tuple[str, ...] = ()

    @property
    def library_folders(self) -> tuple[Path, ...]:
        return self._folders(f"usr/lib/{self.triplet}", f"lib/{self.triplet}")

    @property
    def header_folders(self) -> tuple[Path, ...]:
        return self._folders(f"usr/include/{self.triplet}", "usr/include")

    @property
    def pkg_config(self) -> tuple[Path, ...]:
        return self._folders(f"usr/lib/{self.triplet}/pkgconfig", "usr/share/pkgconfig")

    def _folders(self, *names: str) -> tuple[Path, ...]:
        folders = (root / name for root in self.roots for name in names)
        return tuple(dict.fromkeys(folder.resolve() for folder in folders if folder.is_dir()))


def system_libraries(arch: Arch, glibc: str, named: Sequence[str]) -> SystemLibraries:
    is_older = Version(glibc) < Version(debian.GLIBC[debian.STABLE])
    suite = debian.oldest_suite(arch.debian) if is_older else debian.STABLE
    what = f"{', '.join(named) or 'zlib'} for {arch.name}"
    if not named:
        root = store.provide(
            f"zlib-{suite}-{arch.name}", what, partial(_fill_zlib, arch, suite, what)
        )
        return SystemLibraries((root,), arch.triplet)
    packages = (*named, ZLIB, notices.COMMON_TEXTS)
    root = debian.unpacked(
        what, arch.debian, packages, suite, _for_linking, "with notices", notices.gather
    )
    versions = {name: debian.version(root, name) for name in named}
    flags = arch.debian_13_flags if suite == debian.STABLE else ()
    return SystemLibraries((root,), arch.triplet, versions, Notices.in_root(root, named), flags)


def _fill_zlib(arch: Arch, suite: str, what: str, root: Path) -> None:
    """Without what it depends on: Debian's C library, which is newer than the row's."""
    patterns = ("include/zlib.h", "include/zconf.h", "lib/*/libz.so", "lib/*/pkgconfig/zlib.pc")
    with files.scratch_folder() as whole:
        debian.extract_alone(what, arch.debian, [ZLIB, "zlib1g"], whole, suite)
        for path in (path for name in patterns for path in whole.glob(f"usr/{name}")):
            files.copy(path.resolve(), root / path.relative_to(whole))
    relocate_pkg_config(root)


def _for_linking(root: Path) -> None:
    for name in _LIBC_NAMES:
        for pattern in (f"lib{name}.so*", f"lib{name}.a"):
            for path in list(root.glob(f"**/*-linux-gnu*/{pattern}")):
                path.unlink(missing_ok=True)
    # Debian keeps OpenMP's header and link name inside its own clang's folders.
    for header in root.glob("usr/lib/llvm-*/lib/clang/*/include/omp.h"):
        (root / "usr/include").mkdir(exist_ok=True)
        header.replace(root / "usr/include/omp.h")
    for library in root.glob("usr/lib/*-linux-gnu*/libomp.so.5"):
        library.with_name("libomp.so").unlink(missing_ok=True)
        library.with_name("libomp.so").symlink_to(library.name)
    relocate_pkg_config(root)


def relocate_pkg_config(root: Path) -> None:
    """PKG_CONFIG_SYSROOT_DIR would also move the paths of a build's own packages."""
    for path in root.glob("usr/**/pkgconfig/*.pc"):
        if not path.is_symlink():
            to_root = os.fsencode(f"${{pcfiledir}}/{os.path.relpath(root, path.parent)}")
            path.write_bytes(
                re.sub(rb"(=|\s|-[IL])(?=/usr\b)", rb"\1" + to_root, path.read_bytes())
            )
