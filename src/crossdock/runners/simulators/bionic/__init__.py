"""A stand-in for Android's C library and linker, on top of glibc's."""

import re
from functools import partial
from pathlib import Path

from crossdock.support import files, process
from crossdock.support.cache import store
from crossdock.support.cache.keys import short_digest
from crossdock.systems import PLATFORMS
from crossdock.toolchains import bionic, linux

_SOURCE = Path(__file__).with_name("libc.c")
_LIBRARIES = "lib/aarch64-linux-gnu"


def phone_root(target_root: Path, *vendor: Path) -> Path:
    """A Debian root for QEMU, in which Android's binaries load too. `vendor` adds libraries."""
    key = short_digest(files.source_hashes(_SOURCE.parent, bionic.FOLDER))
    stand_in = store.provide(f"bionic-{key}", "the stand-in for Android", _compile)
    added = [*sorted(stand_in.glob("*.so")), *vendor]
    name = f"android-{short_digest([path.parts[-2:] for path in added])}-on-{target_root.name}"
    return store.provide(name, "an Android root", partial(_lay_out, target_root, added))


def compile_library(path: Path, *inputs: str | Path) -> None:
    """Build a library of the phone's, which itself runs on glibc."""
    platform = PLATFORMS["linux-arm64"]
    with files.scratch_folder() as scratch:
        compiler = linux.write_toolchain(platform.arch, platform.oldest, scratch, scratch).env["CC"]
        options = ("-O2", "-Wall", "-Wextra", "-Werror", "-fPIC", "-shared")
        command: process.Command = [compiler, *options, f"-Wl,-soname,{path.name}", *inputs]
        process.run([*command, "-o", path], what=f"compiling the stand-in {path.name}")


def _compile(folder: Path) -> None:
    exported = bionic.functions(bionic.android_sysroot(PLATFORMS["android-arm64"].oldest))
    own = set(re.findall(r"\bbionic_(\w+)", _SOURCE.read_text()))
    for library, functions in exported.items():
        is_libc = library == "libc.so"
        lines = [f'#include "{_SOURCE.name}"\n'] if is_libc else []
        for name in (*functions, *(bionic.STREAMS if is_libc else ())):
            lines.append(f'__asm__(".symver bionic_{name}, {name}@{bionic.VERSION}");\n')
            lines.append("" if name in own else _jump(name))
        with files.scratch_folder() as scratch:
            (scratch / "exports.c").write_text("".join(lines))
            (scratch / "versions").write_text(f"{bionic.VERSION} {{}};\n")
            options = (f"-I{_SOURCE.parent}", f"-Wl,--version-script={scratch / 'versions'}")
            compile_library(folder / library, scratch / "exports.c", *options)


def _jump(name: str) -> str:
    """A jump keeps variable arguments, and the caller's address that dlopen goes by."""
    ours = f"bionic_{name}"
    return f'__asm__(".text; .globl {ours}; .type {ours}, @function; {ours}: b {name}");\n'


def _lay_out(target_root: Path, added: list[Path], root: Path) -> None:
    loader = target_root / _LIBRARIES / "ld-linux-aarch64.so.1"
    links = {
        **{path.name: path for path in target_root.glob("*/") if path.name != "lib"},
        **{f"lib/{p.name}": p for p in (target_root / "lib").iterdir() if p != loader.parent},
        **{f"{_LIBRARIES}/{path.name}": path for path in (*loader.parent.iterdir(), *added)},
        "system/bin/linker64": loader,
    }
    for name, target in links.items():
        # Relative, since all of these are neighbours in the cache.
        upwards = [".."] * len(Path(name).parts)
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).symlink_to(Path(*upwards, target.relative_to(store.tools())))
