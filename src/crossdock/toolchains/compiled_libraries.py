"""Debian's builds of libraries need glibc, so for other systems a few are compiled from source."""

import shutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from crossdock.fetch import debian, packaged
from crossdock.fetch.notices import Notices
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


@dataclass(frozen=True)
class Target:
    name: str
    write: WriteToolchain
    cmake_system: str = "Linux"
    for_configure: tuple[str, ...] = ()  # where its toolchain has no CONFIG_SITE
    edits: Mapping[str, tuple[str, str, str]] = frozendict()  # by package: a file, old text and new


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


def system_libraries(target: Target, named: Sequence[str], *of_system: str) -> SystemLibraries:
    """Static builds of those that a row names, and the ones that every such system has."""
    roots = {name: root(target, name) for name in (*named, *of_system)}
    versions = {name: sysroot.versions(roots[name])[name] for name in named}
    notices = Notices(always=tuple(roots[name] / "notices" / name for name in sorted(named)))
    return SystemLibraries(tuple(roots.values()), "", versions, notices)


def root(target: Target, name: str) -> Path:
    key = short_digest(repr(SOURCES[name]) + "".join(target.edits.get(name, ())))
    entry = sysroot.entry_name(f"{name}-{key}", target.name)
    what = f"{SOURCES[name].package} for {target.name}"
    return store.provide(entry, what, partial(_fill, name, what, target))


def _fill(name: str, what: str, target: Target, folder: Path) -> None:
    with files.scratch_folder() as tree:
        source, options = files.fresh_folder(tree / "source"), SOURCES[name].options
        version = debian.source(what, SOURCES[name].package, SOURCES[name].suite, source)
        if name in target.edits:
            file, old, new = target.edits[name]
            (source / file).write_text((source / file).read_text().replace(old, new))
        toolchain = target.write(files.fresh_folder(tree / "toolchain"), tree)
        env = {**toolchain.env, "CFLAGS": _CFLAGS, "DESTDIR": str(folder)}
        if (source / "configure").exists():
            project = autotools.Project(source, env, what)
            project.configure("--prefix=/usr", *target.for_configure, *options)
            project.make("install")
        else:
            _with_cmake(source, [f"-DCMAKE_SYSTEM_NAME={target.cmake_system}", *options], env, what)
        licence = next(source.glob("licen[cs]e*", case_sensitive=False))
        shutil.copyfile(licence, files.fresh_folder(folder / "notices" / name) / "copyright")
    for archive in folder.glob("usr/lib/*.la"):  # libtool would follow it to /usr/lib
        archive.unlink()
    relocate_pkg_config(folder)
    sysroot.record_versions(folder, {name: version})


def _with_cmake(source: Path, options: Sequence[str], env: Mapping[str, str], what: str) -> None:
    settings = {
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
