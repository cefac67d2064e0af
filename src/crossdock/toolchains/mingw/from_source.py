"""MinGW-w64 compiled from zig's sources, for an architecture that Debian has no package of."""

import re
import shutil
from pathlib import Path

from crossdock.fetch import packaged
from crossdock.hardware.architectures import ARCHES, Arch
from crossdock.support import files, process
from crossdock.support.cache import store
from crossdock.toolchains import libcxx, sysroot
from crossdock.toolchains.mingw import import_library

# The linker keeps what lies in files of these names out of a DLL's automatic exports.
_GCC_NAMES = {
    "crt2.obj": "crt2.o",
    "dllcrt2.obj": "dllcrt2.o",
    "libmingw32.lib": "libmingw32.a",
    "zigc.lib": "libmingwex.a",
}
# clang and CMake name these in every link.
_USUAL = "advapi32 comdlg32 gdi32 kernel32 ole32 oleaut32 shell32 user32 winspool"


def fill(arch: Arch, root: Path) -> None:
    lib = files.fresh_folder(root / "lib")
    with sysroot.zig_for(f"{arch.zig}-windows-gnu") as zig:
        sysroot.record_headers(root, *zig.headers())
        zig.env["ZIG_LIB_DIR"] = str(_lean_library(zig.scratch))
        made = {p.name: p for m in ([], ["-shared"]) for p in zig.link_inputs("main.c", *m)}
        for name, gcc_name in _GCC_NAMES.items():
            shutil.copyfile(made[name], lib / gcc_name)
        imports = (path for name, path in sorted(made.items()) if name.startswith("api-ms-"))
        # zig keeps part of the maths library with its compiler's helpers.
        sysroot.add_to_archive(lib / "libmsvcrt.a", *imports, made["compiler_rt.lib"])
        (zig.scratch / "main.c").write_text("int wmain(void) { return 0; }\n")
        wide = next(p for p in zig.link_inputs("main.c", "-municode") if p.name == "crt2.obj")
        shutil.copyfile(wide, lib / "crt2u.o")
    for name in _USUAL.split():
        write_import_library(arch, name, lib / f"lib{name}.a")
    sysroot.write_empty(lib, "libmoldname.a", "libm.a", "libucrt.a", "libuuid.a")
    sysroot.write_empty(lib, "crtbegin.o", "crtend.o")


def extras_entry(arch: Arch) -> Path:
    return store.tools() / sysroot.entry_name("extras", f"windows-{arch.name}")


def extras(arch_name: str, root: str) -> Path:
    """COM's GUIDs and the like: a third of the runtime's compile time, and rarely used."""
    arch = ARCHES[arch_name]

    def fill(folder: Path) -> None:
        flags = [*sysroot.header_flags(Path(root)), "-O2", "-w", "-fdata-sections"]
        flags += [f"-I{_mingw() / 'include'}", f"--target={arch.machine}-w64-windows-gnu"]
        sources = (_mingw() / "libsrc").rglob("*.c")
        libcxx.compile_archive(folder / "libmingwex.a", [packaged.zig(), "clang", *flags], sources)

    return store.provide(extras_entry(arch).name, f"the GUID libraries for {arch.name}", fill)


def write_import_library(arch: Arch, name: str, path: Path) -> None:
    """Nothing is written unless a DLL of this name comes with Windows."""
    is_x86 = arch.name == "x86"
    folders = [_mingw() / folder for folder in (*["lib32"] * is_x86, "lib-common")]
    found = (folder / f"{name}{end}" for folder in folders for end in (".def", ".def.in"))
    if not (definition := next(filter(Path.is_file, found), None)):
        return
    options = (f"--target={arch.machine}-w64-windows-gnu", f"-I{_mingw() / 'def-include'}", "-w")
    listing = process.query([packaged.zig(), "clang", *options, "-E", "-P", "-xc", definition])
    # Some lists keep the `name@8` of 32-bit x86.
    import_library.write(arch, listing if is_x86 else re.sub(r"(?<=\w)@\d+\b", "", listing), path)


def _mingw() -> Path:
    return sysroot.library() / "libc/mingw"


def _lean_library(scratch: Path) -> Path:
    """zig's `lib` folder, made of links, less the `extras` and its stub of CPU detection."""
    library = sysroot.library()
    emptied = [*(_mingw() / "libsrc").rglob("*.c"), library / "compiler_rt/fmv.zig"]
    for path in emptied:
        files.write_atomically(scratch / path.relative_to(library.parent), "")
    for folder in {parent for path in emptied for parent in path.parents}:
        for entry in folder.iterdir() if folder.is_relative_to(library) else ():
            if not (link := scratch / entry.relative_to(library.parent)).exists():
                link.symlink_to(entry)
    return scratch / "lib"
