"""MinGW-w64's runtime, compiled from zig's sources. Each part is made on first use."""

import re
import shutil
from collections.abc import Callable
from pathlib import Path

from crossdock.fetch import packaged
from crossdock.support import files, process
from crossdock.support.cache import store
from crossdock.toolchains import sysroot

# The linker keeps what lies in files of these names out of a DLL's automatic exports.
_GCC_NAMES = {
    "crt2.obj": "crt2.o",
    "dllcrt2.obj": "dllcrt2.o",
    "libmingw32.lib": "libmingw32.a",
    "zigc.lib": "libmingwex.a",
    "compiler_rt.lib": "libgcc.a",
    "c++.lib": "libc++.a",
    "c++abi.lib": "libc++abi.a",
    "unwind.lib": "libunwind.a",
}
CXX_LIBRARIES = ("libc++.a", "libc++abi.a", "libunwind.a")
_DLLTOOL_MACHINES = {"x86_64": "i386:x86-64", "aarch64": "arm64"}


def c_runtime(arch: str) -> Path:
    """A sysroot with the start-up objects, the C library and the commonest import libraries."""

    def fill(root: Path) -> None:
        lib = files.fresh_folder(root / "lib")
        driver = _driver(arch)
        with driver.session("main.c") as scratch:
            driver.env["ZIG_LIB_DIR"] = str(_library_without_extras(scratch))
            (scratch / "wide.c").write_text("int wmain(void) { return 0; }\n")
            for path in driver.link_inputs(scratch, "cc", "wide.c", "-municode"):
                if path.name == "crt2.obj":
                    shutil.copyfile(path, lib / "crt2u.o")
            for mode in ([], ["-shared"]):
                for path in driver.link_inputs(scratch, "cc", "main.c", *mode):
                    if path.stem != "main":
                        shutil.copyfile(path, lib / _GCC_NAMES.get(path.name, path.name))
            driver.env.clear()
            driver.record_headers(driver.zig(scratch, "c++", "-###", "-c", "main.c"), root)

    return _provide("c", arch, "the C runtime", fill)


def cxx_runtime(arch: str) -> Path:
    def fill(folder: Path) -> None:
        driver = _driver(arch)
        with driver.session("main.cpp") as scratch:
            driver.env["ZIG_LIB_DIR"] = str(_library_without_extras(scratch))
            for path in driver.link_inputs(scratch, "c++", "main.cpp", "-shared"):
                if (name := _GCC_NAMES.get(path.name)) in CXX_LIBRARIES:
                    shutil.copyfile(path, folder / name)

    return _provide("c++", arch, "the C++ runtime", fill)


def extras(arch: str) -> Path:
    """COM's GUIDs and the like: a third of the runtime's compile time, and rarely used."""

    def fill(folder: Path) -> None:
        sources = sorted((_mingw() / "libsrc").rglob("*.c"))
        flags = [*sysroot.header_flags(c_runtime(arch)), "-O2", "-w", "-fdata-sections"]
        flags += [f"-I{_mingw() / 'include'}", f"--target={arch}-w64-windows-gnu"]
        with files.scratch_folder() as scratch:
            process.run([packaged.zig(), "clang", *flags, "-c", *sources], cwd=scratch)
            objects = sorted(scratch.iterdir())
            process.run([packaged.zig(), "ar", "rcsD", folder / "libmingwex.a", *objects])

    return _provide("extras", arch, "the GUID libraries", fill) / "libmingwex.a"


def import_library(arch: str, name: str) -> Path | None:
    """The import library of a DLL that comes with Windows, or None for any other name."""
    folders = ("lib64" if arch == "x86_64" else "libarm64", "lib-common")
    paths = (_mingw() / f / f"{name}{end}" for f in folders for end in (".def", ".def.in"))
    if not (definition := next(filter(Path.is_file, paths), None)):
        return None

    def fill(folder: Path) -> None:
        zig, plain = packaged.zig(), folder / f"{name}.def"
        options = (f"--target={arch}-w64-windows-gnu", f"-I{_mingw() / 'def-include'}", "-w")
        process.run([zig, "clang", *options, "-E", "-P", "-xc", definition, "-o", plain])
        # Some lists keep the `name@8` of 32-bit x86.
        plain.write_text(re.sub(r"(?<=\w)@\d+\b", "", plain.read_text()))
        machine = _DLLTOOL_MACHINES[arch]
        process.run([zig, "dlltool", "-m", machine, "-d", plain, "-l", folder / f"{name}.lib"])

    return _provide(f"import-{name}", arch, f"{name}.lib", fill) / f"{name}.lib"


def _provide(part: str, arch: str, what: str, fill: Callable[[Path], None]) -> Path:
    target = _driver(arch).target
    return store.provide(sysroot.entry_name(part, target), f"{what} for {target}", fill)


def _driver(arch: str) -> sysroot.Zig:
    return sysroot.Zig(f"{arch}-windows-gnu")


def _mingw() -> Path:
    return packaged.zig().parent / "lib/libc/mingw"


def _library_without_extras(scratch: Path) -> Path:
    """zig's `lib` folder, made of links, with the sources of `extras` left empty."""
    library, extra = packaged.zig().parent / "lib", _mingw() / "libsrc"
    for folder in (library, library / "libc", _mingw()):
        copy = files.fresh_folder(scratch / folder.relative_to(library.parent))
        for entry in folder.iterdir():
            if not extra.is_relative_to(entry):
                (copy / entry.name).symlink_to(entry)
    for source in extra.rglob("*.c"):
        files.write_atomically(scratch / source.relative_to(library.parent), "")
    return scratch / "lib"
