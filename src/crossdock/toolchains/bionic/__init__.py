"""A sysroot for Android without the NDK: our own headers, and stub libraries made from them."""

import json
import shutil
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from crossdock.fetch import packaged
from crossdock.support import files, process
from crossdock.support.cache import store
from crossdock.support.cache.keys import short_digest
from crossdock.toolchains import sysroot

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
    library = packaged.zig().parent / "lib"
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
    (root / "headers.json").write_text(json.dumps({"folders": _KERNEL_HEADERS, "defines": []}))
    lib = files.fresh_folder(root / "usr/lib")
    headers: dict[str, list[Path]] = {}
    for header in sorted(FOLDER.rglob("*.h")):
        headers.setdefault(_OWN_LIBRARY.get(header.name, "libc.so"), []).append(header)
    exported = {library: _declared(api, own) for library, own in headers.items()}
    (root / "functions.json").write_text(json.dumps(exported))
    for library, names in exported.items():
        _link_stub(api, names, lib / library)
    begin = FOLDER / "runtime/begin.c"
    _clang(api, "-c", begin, "-o", lib / "crtbegin_so.o")
    _clang(api, "-c", begin, "-DPROGRAM", "-o", lib / "crtbegin_dynamic.o")
    with files.scratch_folder() as scratch:
        _clang(api, "-c", FOLDER / "runtime/emulated_tls.c", "-o", scratch / "tls.o")
        process.run([packaged.zig(), "ar", "rcsD", lib / "libtls.a", scratch / "tls.o"])
    # The compiler's helper routines depend on no C library, so Linux's serve.
    shutil.copy(sysroot.c_runtime("aarch64-linux-gnu.2.17") / "usr/lib/libcompiler_rt.a", lib)
    (lib / "libgcc.a").write_text("INPUT(libtls.a libcompiler_rt.a AS_NEEDED(libm.so))\n")
    for unneeded in ("crtend_so.o", "crtend_android.o"):
        (lib / unneeded).write_text("/* nothing to add */\n")


def _link_stub(api: str, names: Iterable[str], path: Path) -> None:
    definitions = [f"void {name}(void) {{}}\n" for name in names]
    if path.name == "libc.so":
        definitions += [f"void *{name};\n" for name in STREAMS]
    with files.scratch_folder() as scratch:
        (scratch / "stub.c").write_text("".join(definitions))
        (scratch / "versions").write_text(f"{VERSION} {{ global: *; }};\n")
        _clang(api, "-w", "-c", scratch / "stub.c", "-o", scratch / "stub.o")
        link = ("ld.lld", "-shared", "-soname", path.name, "--version-script=versions", "stub.o")
        process.run([packaged.zig(), *link, "-o", path], cwd=scratch)
