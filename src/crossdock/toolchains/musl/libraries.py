"""System libraries for musl. Debian's builds need glibc, so a few are compiled from its source."""

import shutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from crossdock.fetch import debian, packaged
from crossdock.fetch.notices import Notices
from crossdock.hardware.architectures import Arch
from crossdock.support import files, process
from crossdock.support.cache import store
from crossdock.support.cache.keys import short_digest
from crossdock.toolchains import autotools, sysroot
from crossdock.toolchains.linux.system_libraries import ZLIB, SystemLibraries, relocate_pkg_config
from crossdock.toolchains.toolchain import Toolchain

type WriteToolchain = Callable[[Path, Path], Toolchain]


@dataclass(frozen=True)
class Source:
    """It has a CMakeLists.txt or a configure script, and needs no other library."""

    package: str
    suite: str = debian.STABLE
    options: tuple[str, ...] = ()


SOURCES = frozendict(
    {
        # Debian 13's lacks its configure script.
        "libffi-dev": Source(
            "libffi",
            debian.OLDSTABLE,
            ("--disable-shared", "--disable-docs", "--disable-multi-os-directory"),
        ),
        "libyaml-dev": Source("libyaml"),
        ZLIB: Source("zlib"),
    }
)
# Older C that clang now refuses by default.
_CFLAGS = "-O2 -fPIC -Wno-error=implicit-function-declaration"


def system_libraries(arch: Arch, named: Sequence[str], write: WriteToolchain) -> SystemLibraries:
    """zlib, which every musllinux system has, and static builds of those that a row names."""
    roots = {name: root(arch, name, write) for name in (*named, ZLIB)}
    versions = {name: sysroot.versions(roots[name])[name] for name in named}
    notices = Notices(always=tuple(roots[name] / "notices" / name for name in sorted(named)))
    return SystemLibraries(tuple(roots.values()), "", versions, notices)


def root(arch: Arch, name: str, write: WriteToolchain) -> Path:
    entry = sysroot.entry_name(f"{name}-{short_digest(repr(SOURCES[name]))}", f"musl-{arch.name}")
    what = f"{SOURCES[name].package} for musl-{arch.name}"
    return store.provide(entry, what, partial(_fill, name, what, write))


def _fill(name: str, what: str, write: WriteToolchain, folder: Path) -> None:
    with files.scratch_folder() as tree:
        source, options = files.fresh_folder(tree / "source"), SOURCES[name].options
        version = debian.source(what, SOURCES[name].package, SOURCES[name].suite, source)
        toolchain = write(files.fresh_folder(tree / "toolchain"), tree)
        env = {**toolchain.env, "CFLAGS": _CFLAGS, "DESTDIR": str(folder)}
        if (source / "configure").exists():
            project = autotools.Project(source, env, what)
            project.configure("--prefix=/usr", *options)
            project.make("install")
        else:
            _with_cmake(source, options, env, what)
        licence = next(source.glob("licen[cs]e*", case_sensitive=False))
        shutil.copyfile(licence, files.fresh_folder(folder / "notices" / name) / "copyright")
    for archive in folder.glob("usr/lib/*.la"):  # libtool would follow it to /usr/lib
        archive.unlink()
    relocate_pkg_config(folder)
    sysroot.record_versions(folder, {name: version})


def _with_cmake(source: Path, options: Sequence[str], env: Mapping[str, str], what: str) -> None:
    settings = {
        "SYSTEM_NAME": "Linux",
        "MAKE_PROGRAM": packaged.ninja(),
        "POLICY_VERSION_MINIMUM": "3.5",
        "INSTALL_PREFIX": "/usr",
        "INSTALL_LIBDIR": "lib",
        **{tool: env[tool] for tool in ("AR", "RANLIB")},
    }
    defines = [f"-DCMAKE_{name}={value}" for name, value in settings.items()]
    defines += ["-DBUILD_SHARED_LIBS=OFF", "-DBUILD_TESTING=OFF", *options]
    for step in (["-GNinja", "-B../build", *defines], ["--build", "../build", "-t", "install"]):
        process.run([packaged.cmake(), *step], cwd=source, env=env, what=f"building {what}")
