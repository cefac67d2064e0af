"""Debian's libraries for the target, as a row names them under `packages`."""

from dataclasses import dataclass
from pathlib import Path

from packaging.version import Version

from crossdock.plan import RowPlan
from crossdock.toolchains import debian

_STABLE_GLIBC = Version("2.41")
# These come from our sysroot when linking, and from the target's root when running.
_LIBC_NAMES = ("c", "m", "dl", "rt", "pthread", "util", "resolv", "stdc++", "gcc_s")


@dataclass(frozen=True)
class SystemLibraries:
    root: Path
    multiarch: str
    versions: dict[str, str]

    @property
    def library_folders(self) -> list[Path]:
        folders = (self.root / base / self.multiarch for base in ("usr/lib", "lib"))
        return list(dict.fromkeys(folder.resolve() for folder in folders if folder.is_dir()))

    def flags(self) -> list[str]:
        headers = (self.root / "usr/include" / self.multiarch, self.root / "usr/include")
        return [*(f"-idirafter{p}" for p in headers), *(f"-L{p}" for p in self.library_folders)]

    def cmake_text(self) -> str:
        root = self.root
        pkg_config = f"{root}/usr/lib/{self.multiarch}/pkgconfig:{root}/usr/share/pkgconfig"
        return f"""\
list(APPEND CMAKE_FIND_ROOT_PATH [=[{root}]=])
set(CMAKE_LIBRARY_ARCHITECTURE {self.multiarch})
set(ENV{{PKG_CONFIG_LIBDIR}} [=[{pkg_config}]=])
set(ENV{{PKG_CONFIG_SYSROOT_DIR}} [=[{root}]=])
"""


def system_libraries(row: RowPlan) -> SystemLibraries | None:
    if not (packages := row.row.packages):
        return None
    arch = row.platform.debian_arch
    older = Version(row.os_floor) < _STABLE_GLIBC and debian.has_port(debian.OLDSTABLE, arch)
    suite = debian.OLDSTABLE if older else debian.STABLE
    what = f"{', '.join(packages)} for {row.platform.name}"
    root = debian.unpacked(what, arch, packages, suite, _for_linking, "for linking")
    versions = {name: debian.version(root, name) for name in packages}
    return SystemLibraries(root, row.platform.multiarch, versions)


def _for_linking(root: Path) -> None:
    for name in _LIBC_NAMES:
        for pattern in (f"lib{name}.so*", f"lib{name}.a"):
            for path in list(root.glob(f"**/*-linux-gnu/{pattern}")):
                path.unlink(missing_ok=True)
    # Debian keeps OpenMP's header and link name inside its own clang's folders.
    for header in root.glob("usr/lib/llvm-*/lib/clang/*/include/omp.h"):
        (root / "usr/include").mkdir(exist_ok=True)
        header.replace(root / "usr/include/omp.h")
    for library in root.glob("usr/lib/*-linux-gnu/libomp.so.5"):
        library.with_name("libomp.so").unlink(missing_ok=True)
        library.with_name("libomp.so").symlink_to(library.name)
