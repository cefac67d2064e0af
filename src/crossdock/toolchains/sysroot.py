"""A sysroot gathered from zig's runtime, so that the plain clang driver can compile and link.

`zig cc` is no drop-in compiler: it misreads -march, refuses many linker flags and rebuilds its
runtime when flags change. Here it runs once per target, to make the runtime, and never again.
"""

import json
import os
import re
import shlex
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path

from crossdock.fetch import packaged
from crossdock.support import files, process
from crossdock.support.cache import store
from crossdock.toolchains.symbols import leave_libc_to_libc, make_visible

SHARED_CXX_RUNTIME = "libc++_shared.so"
_LAYOUT = 2  # raise it when the folders' contents change
# Without its visibility annotations, libc++ could not be shared.
_UNWANTED = re.compile("^NDEBUG$|DISABLE_VISIBILITY_ANNOTATIONS")
_HEADERS = "headers.json"
# Lets dlclose run a library's C++ destructors and atexit handlers before its code is gone.
_CRTBEGIN = """
__attribute__((visibility("hidden"))) void *__dso_handle = &__dso_handle;
extern void __cxa_finalize(void *) __attribute__((weak));
__attribute__((destructor)) static void finalize(void) {
    if (__cxa_finalize) __cxa_finalize(__dso_handle);
}
"""


def c_runtime(target: str) -> Path:
    """The sysroot for a zig target such as `aarch64-linux-gnu.2.17`."""
    return store.provide(entry_name("c", target), f"the C runtime for {target}", Zig(target).fill_c)


def cxx_runtime(target: str) -> Path:
    what = f"the C++ runtime for {target}"
    return store.provide(entry_name("c++", target), what, Zig(target).fill_cxx)


def cxx_runtime_path(target: str) -> Path:
    """Where the C++ runtime will be. It takes most of a minute, so only a C++ link makes it."""
    return store.tools() / entry_name("c++", target)


def header_flags(sysroot: Path) -> list[str]:
    headers = json.loads((sysroot / _HEADERS).read_text())
    library = packaged.zig().parent / "lib"
    flags = ["-nostdlibinc", f"-resource-dir={library}", *(f"-D{d}" for d in headers["defines"])]
    for folder in headers["folders"]:
        if folder != "include":
            option = "-stdlib++-isystem" if folder.startswith("libcxx") else "-idirafter"
            flags += [option, str(library / folder)]
    return flags


def entry_name(language: str, target: str) -> str:
    return f"{language}-{target}-zig{packaged.versions('ziglang')['ziglang']}-{_LAYOUT}"


class Zig:
    """`zig cc` for one target, run with a cache that is thrown away."""

    def __init__(self, target: str) -> None:
        self.target = target
        self.env: dict[str, str] = {}

    def fill_c(self, sysroot: Path) -> None:
        lib = files.fresh_folder(sysroot / "usr/lib")
        with self.session("main.c") as scratch:
            for mode in (["-fPIE", "-pie"], ["-no-pie"]):
                for path in self.link_inputs(scratch, "cc", "main.c", *mode):
                    if path.name != "main.o":
                        shutil.copyfile(path, lib / path.name)
            (scratch / "begin.c").write_text(_CRTBEGIN)
            self.zig(scratch, "cc", "-fPIC", "-c", "begin.c", "-o", lib / "crtbeginS.o")
            (scratch / "main.cpp").touch()
            self.record_headers(self.zig(scratch, "c++", "-###", "-c", "main.cpp"), sysroot)
        stubs = sorted(lib.glob("*.so.*"))
        leave_libc_to_libc(lib / "libcompiler_rt.a", stubs)
        # The names that the driver and projects ask for, as linker scripts.
        optional = " ".join(stub.name for stub in stubs)
        scripts = {f"{stub.name.partition('.')[0]}.so": f"INPUT({stub.name})" for stub in stubs}
        scripts["libc.so"] = f"GROUP(libc.so.6 libc_nonshared.a AS_NEEDED({optional}))"
        # glibc 2.34 took these into libc, and builds still name them.
        for merged in ("pthread", "dl", "rt", "util"):
            scripts.setdefault(f"lib{merged}.so", "/* nothing to add */")
        scripts["libgcc.a"] = scripts["libatomic.a"] = "INPUT(libcompiler_rt.a)"
        for unneeded in ("crti.o", "crtn.o", "crtbegin.o", "crtend.o", "crtendS.o"):
            scripts[unneeded] = "/* nothing to add */"
        scripts["libgcc_s.so"] = scripts["libgcc_eh.a"] = "/* nothing to add */"
        for name, text in scripts.items():
            (lib / name).write_text(f"{text}\n")

    def fill_cxx(self, folder: Path) -> None:
        parts = ("libc++.a", "libc++abi.a", "libunwind.a")
        with self.session("main.cpp") as scratch:
            for path in self.link_inputs(scratch, "c++", "main.cpp", "-fPIC", "-shared"):
                if path.name in parts:
                    shutil.copyfile(path, folder / path.name.replace(".a", "_static.a"))
        names = " ".join(part.replace(".a", "_static.a") for part in parts)
        (folder / "libc++.a").write_text(f"GROUP({names})\n")
        self.link_shared_runtime(folder, files.fresh_folder(folder / "shared"))

    def link_shared_runtime(self, static: Path, folder: Path) -> None:
        """One runtime for binaries that pass objects and exceptions to each other."""
        libc = c_runtime(self.target) / "usr/lib"
        with files.scratch_folder() as scratch:
            parts = [
                Path(shutil.copy(static / f"lib{n}_static.a", scratch)) for n in ("c++", "c++abi")
            ]
            for part in parts:
                make_visible(part)
            # A version of its own keeps its symbols and libstdc++'s apart in one process.
            (scratch / "versions").write_text("LLVM_CXX { global: *; };")
            # It was compiled to bind its own symbols; only new and delete can be replaced.
            binding = ["-Bsymbolic", *(f"--export-dynamic-symbol=_Z{op}[wal]*" for op in "nd")]
            link: list[str | Path] = [packaged.zig(), "ld.lld", "-shared", "-s", "--gc-sections"]
            link += ["--eh-frame-hdr", *binding, "--version-script", scratch / "versions"]
            link += ["-soname", SHARED_CXX_RUNTIME, "-o", folder / SHARED_CXX_RUNTIME]
            link += ["--allow-multiple-definition", "--whole-archive", *parts, "--no-whole-archive"]
            link += [libc / "crtbeginS.o", static / "libunwind_static.a"]
            process.run([*link, f"-L{libc}", "-lgcc", "-lc"])
        # The unwinder has no state, so each binary keeps a hidden copy.
        script = f"GROUP(AS_NEEDED({SHARED_CXX_RUNTIME}) libunwind_static.a)\n"
        (folder / "libc++.so").write_text(script)

    @contextmanager
    def session(self, source: str) -> Iterator[Path]:
        with files.scratch_folder() as scratch:
            (scratch / source).write_text("int main(void) { return 0; }\n")
            yield scratch

    def zig(self, scratch: Path, driver: str, *arguments: str | Path) -> list[str]:
        """Run a driver, and give the words of the last command that it printed."""
        cache = str(scratch / "cache")
        env = {"PATH": os.defpath, "ZIG_GLOBAL_CACHE_DIR": cache, "ZIG_LOCAL_CACHE_DIR": cache}
        command: process.Command = [packaged.zig(), driver, "-target", self.target, "-O2", "-g0"]
        env |= {"ZIG_VERBOSE_LINK": "1", **self.env}
        output = process.run([*command, "-s", *arguments], cwd=scratch, env=env).output
        return shlex.split(output.splitlines()[-1]) if output else []

    def link_inputs(self, scratch: Path, driver: str, *arguments: str) -> list[Path]:
        words = self.zig(scratch, driver, *arguments, "-o", "linked")
        paths = (scratch / word for word in words)
        return [path for path in paths if path.is_relative_to(scratch / "cache") and path.is_file()]

    def record_headers(self, words: list[str], sysroot: Path) -> None:
        library = (packaged.zig().parent / "lib").resolve()
        pairs = list(pairwise(words))
        folders = [os.path.relpath(value, library) for flag, value in pairs if flag == "-isystem"]
        defines = [value for flag, value in pairs if flag == "-D" and not _UNWANTED.search(value)]
        (sysroot / _HEADERS).write_text(json.dumps({"folders": folders, "defines": defines}))


if __name__ == "__main__":
    cxx_runtime(sys.argv[1])
