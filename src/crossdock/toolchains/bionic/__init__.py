"""A sysroot for Android without the NDK: our own headers, and stub libraries made from them."""

import json
import shutil
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from crossdock.fetch import packaged
from crossdock.hardware.architectures import ARCHES
from crossdock.support import files, process
from crossdock.support.cache import store
from crossdock.support.cache.keys import short_digest
from crossdock.toolchains import libgcc, stubs, sysroot

FOLDER = Path(__file__).parent
# Bionic's own symbol version. It also keeps the stand-in's symbols apart from glibc's.
VERSION = "LIBC"
STREAMS = ("stdin", "stdout", "stderr")
_KERNEL_HEADERS = ("libc/include/aarch64-linux-any", "libc/include/any-linux-any")
_OWN_LIBRARY = {"math.h": "libm.so", "dlfcn.h": "libdl.so"}
_IN_START_FILES = {"atexit", "pthread_atfork"}


def android_sysroot(api: str) -> Path:
    name = sysroot.entry_name("c", f"android{api}-{short_digest(files.source_hashes(FOLDER))}")
    return store.provide(name, f"the C runtime for Android API {api}", partial(_fill, api))


def functions(root: Path) -> dict[str, list[str]]:
    """The functions of each system library in the sysroot `root`."""
    return dict(json.loads((root / "functions.json").read_text()))


def _clang(api: str, *arguments: str | Path) -> str:
    library = sysroot.library()
    headers = (FOLDER / "include", *(library / folder for folder in _KERNEL_HEADERS))
    return process.query(
        [
            *(packaged.zig(), "clang", f"--target=aarch64-linux-android{api}", "-nostdlibinc"),
            *(f"-resource-dir={library}", *(f"-idirafter{folder}" for folder in headers)),
            *("-O2", "-fPIC", "-fno-builtin", "-mno-outline-atomics", "-ffunction-sections"),
            *("-Wall", "-Wextra", "-Werror", "-Wno-unused-command-line-argument", *arguments),
        ]
    )


def _declared(api: str, headers: Iterable[Path]) -> list[str]:
    included = [word for header in headers for word in ("-include", str(header))]
    tree = _clang(api, "-fsyntax-only", "-Xclang", "-ast-dump=json", *included, "-xc", "/dev/null")
    names = {node["name"] for node in json.loads(tree)["inner"] if node["kind"] == "FunctionDecl"}
    return sorted(names - _IN_START_FILES)


def _fill(api: str, root: Path) -> None:
    shutil.copytree(FOLDER / "include", root / "usr/include")
    sysroot.record_headers(root, _KERNEL_HEADERS, {})
    lib = files.fresh_folder(root / "usr/lib")
    headers: dict[str, list[Path]] = {}
    for header in sorted(FOLDER.rglob("*.h")):
        headers.setdefault(_OWN_LIBRARY.get(header.name, "libc.so"), []).append(header)
    exported = {library: _declared(api, own) for library, own in headers.items()}
    (root / "functions.json").write_text(json.dumps(exported))
    for library, names in exported.items():
        symbols = [stubs.Symbol(name, VERSION) for name in names]
        symbols += [stubs.Symbol(name, VERSION, 8) for name in STREAMS if library == "libc.so"]
        stubs.link(lib / library, symbols, [f"--target=aarch64-linux-android{api}"])
    begin = FOLDER / "runtime/begin.c"
    _clang(api, "-c", begin, "-o", lib / "crtbegin_so.o")
    _clang(api, "-c", begin, "-DPROGRAM", "-o", lib / "crtbegin_dynamic.o")
    # The compiler's helper routines depend on no C library, so Linux's serve.
    helpers = libgcc.runtime(ARCHES["arm64"])
    sysroot.record_versions(root, sysroot.versions(helpers))
    with files.scratch_folder() as scratch:
        for name in ("emulated_tls", "cpu_features"):
            _clang(api, "-c", FOLDER / f"runtime/{name}.c", "-o", scratch / f"{name}.o")
        sysroot.add_to_archive(lib / "libhelpers.a", *sorted(scratch.iterdir()))
    sysroot.add_to_archive(lib / "libhelpers.a", helpers / "libgcc.a")
    builtins = sysroot.builtins(root, [f"--target=aarch64-linux-android{api}"])
    builtins.write_text("INPUT(-lhelpers AS_NEEDED(-lm))\n")
    sysroot.write_empty(lib, "crtend_so.o", "crtend_android.o")
