"""A CPython to test in, compiled from Debian's source for a system that has no package of it.

Every user waits for this once, so it is made to be quick to build and not quick to run.
"""

import shutil
from functools import partial
from pathlib import Path

from crossdock.python import guest, source_code, sources
from crossdock.python.spec import PythonSpec
from crossdock.support import files
from crossdock.support.cache import store
from crossdock.support.cache.keys import short_digest
from crossdock.systems import PLATFORMS
from crossdock.systems.base import System
from crossdock.toolchains import autotools

_SITE = Path(guest.__file__).with_name("musl_site.py")
_LAYOUT = 2  # raise it when the recipe changes
_OPTIONS = (
    *("--without-ensurepip", "--disable-test-modules", "--with-pkg-config=no", "--enable-ipv6"),
    *("ac_cv_file__dev_ptmx=yes", "ac_cv_file__dev_ptc=no", "ac_cv_buggy_getaddrinfo=no"),
    *("READELF=true", "MODULE_BUILDTYPE=static"),
    # musl's threads get this much stack too, where they would have 128 KiB. The libraries inside
    # are hidden, or they would stand in for those of a module. 3.14 links its hashes twice.
    "LDFLAGS=-Wl,-z,stack-size=8388608,--exclude-libs=ALL,--allow-multiple-definition",
)
_LEFT_OUT = "_decimal xxlimited xxlimited_35 xxsubtype _remote_debugging ossaudiodev nis"
# Where an interpreter spends its time. The rest is not optimised.
_HOT = """
    Python/ceval Python/frame Python/gc Python/marshal Python/pystate Objects/abstract Objects/call
    Objects/dictobject Objects/listobject Objects/longobject Objects/object Objects/obmalloc
    Objects/tupleobject Objects/typeobject
"""
_CTYPES = (
    "_ctypes _ctypes/_ctypes.c _ctypes/callbacks.c _ctypes/callproc.c _ctypes/cfield.c "
    "_ctypes/stgdict.c -lffi -DHAVE_FFI_PREP_CIF_VAR -DHAVE_FFI_PREP_CLOSURE_LOC "
    "-DHAVE_FFI_CLOSURE_ALLOC"
)
_UNUSED = ("test", "idlelib", "tkinter", "turtledemo", "ensurepip", "__pycache__")


def entry(system: System, python: PythonSpec) -> Path:
    key = short_digest(_LAYOUT, files.sha256(_SITE))
    return store.tools() / f"python-{python.abi}-{system.name}-{key}"


def prefix(platform: str, version: str) -> Path:
    system, python = PLATFORMS[platform], PythonSpec.named(version)
    what = f"Python {python} for {platform}"
    fill = partial(_fill, system, python, what)
    return store.provide(entry(system, python).name, f"{what}, from its source", fill)


def look_for(system: System, python: PythonSpec) -> None:
    """Find out whether its source can be had, if it has yet to be compiled."""
    if system.compiles_python and not entry(system, python).exists():
        source_code.look_for(python)


def program(system: System, python: PythonSpec) -> Path:
    """Where it is, once `prefix` has been called."""
    return entry(system, python) / f"bin/python{python}"


def release(folder: Path) -> str:
    """That of Debian's source package."""
    return (folder / "release").read_text()


def _fill(system: System, python: PythonSpec, what: str, folder: Path) -> None:
    with files.scratch_folder() as tree:
        source = files.fresh_folder(tree / "source")
        (folder / "release").write_text(source_code.unpack(python, source))
        toolchain = system.python_toolchain(files.fresh_folder(tree / "toolchain"), tree)
        project = autotools.Project(source, toolchain.env, what)
        openssl = next(root for root in toolchain.roots if (root / "usr/include/openssl").is_dir())
        _configure(project, system, python, f"--with-openssl={openssl}/usr")
        hot = [f"{name}.o" for name in _HOT.split() if (source / f"{name}.c").exists()]
        project.make("OPT=-DNDEBUG -fwrapv -O1", *hot)
        project.make("OPT=-DNDEBUG -fwrapv -O0", "python", "pybuilddir.txt")
        _install(source, python, folder)


def _configure(
    project: autotools.Project, system: System, python: PythonSpec, *options: str
) -> None:
    source = project.source
    # It knows musl by this macro, which clang's own stdarg.h does not define.
    if (probe := source / "Misc/platform_triplet.c").exists():
        probe.write_text(f"#define __DEFINED_va_list\n{probe.read_text()}")
    project.configure(
        # Before 3.13 it goes by the build machine's C library for the modules' suffix.
        *(f"--host={system.module_triplet}", "--build=x86_64-crossdock-linux-musl", *_OPTIONS),
        f"--with-build-python={sources.host_interpreter(python.with_gil)}",
        *(f"py_cv_module_{name}=n/a" for name in _LEFT_OUT.split()),
        *["--disable-gil"] * bool(python.threading),
        *options,
    )
    if python.minor < 12:  # it would leave the modules to its setup.py
        listed = (source / "Modules/Setup.stdlib").read_text()
        (source / "Modules/Setup.local").write_text(f"{listed}\n*static*\n{_CTYPES}\n")
        project.make("Makefile")


def _install(source: Path, python: PythonSpec, folder: Path) -> None:
    library = folder / f"lib/python{python}"
    shutil.copytree(source / "Lib", library, ignore=shutil.ignore_patterns(*_UNUSED))
    for path in source.glob("build/lib.*/_sysconfigdata_*.py"):
        shutil.copyfile(path, library / path.name)
    (library / "lib-dynload").mkdir()
    shutil.copyfile(_SITE, library / "sitecustomize.py")
    files.copy(source / "python", folder / f"bin/python{python}")
    files.copy(source / "pyconfig.h", folder / f"include/python{python}/pyconfig.h")
