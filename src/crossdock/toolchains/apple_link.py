"""Stands where clang expects Apple's `ld`, and hands the link to zig, whose lld lacks Mach-O."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

from crossdock.fetch import packaged
from crossdock.support import files, process
from crossdock.support.cache import store
from crossdock.toolchains import sysroot
from crossdock.toolchains.link_words import expand

# How many values follow each option. The target says what the dropped ones would.
_DROPPED = {
    **dict.fromkeys(("-demangle", "-dynamic", "-no_deduplicate", "-s", "-x", "-S", "-lSystem"), 0),
    **dict.fromkeys(("-arch", "-mllvm", "-syslibroot", "-lto_library", "-object_path_lto"), 1),
    "-platform_version": 3,
}
_FOR_THE_DRIVER = ("-o", "-framework", "-weak_framework")
_FOR_THE_LINKER = (
    *("-rpath", "-install_name", "-compatibility_version", "-current_version", "-undefined"),
    *("-force_load", "-exported_symbols_list", "-headerpad", "-stack_size", "-e", "-u"),
)
_UNRESOLVED = "-Wl,-undefined,dynamic_lookup"
_RENAMED = {
    "-dylib_install_name": "-install_name",
    "-dylib_compatibility_version": "-compatibility_version",
    "-dylib_current_version": "-current_version",
}


def translate(arguments: list[str]) -> Iterator[str]:
    """`zig cc`'s words for ld's."""
    words = iter(arguments)
    for word in words:
        word = _RENAMED.get(word, word)
        if word in _DROPPED:
            for _ in range(_DROPPED[word]):
                next(words)
        elif word in ("-dylib", "-bundle"):
            yield "-shared"  # dlopen takes a library as readily as a bundle
        elif word in _FOR_THE_DRIVER:
            yield from (word, next(words))
        elif word in _FOR_THE_LINKER:
            yield from ("-Xlinker", word, "-Xlinker", next(words))
        elif word.startswith("-") and not word.startswith(("-l", "-L", "-F")):
            yield from ("-Xlinker", word)
        else:
            yield word


def main(target: str, sdk: str, *arguments: str) -> int:
    words = list(translate(expand(arguments)))
    # zig keeps its runtime here. The flags below never vary, so it is compiled once.
    runtime = store.tools() / sysroot.entry_name("runtime", "apple")
    env = {"PATH": os.defpath, "ZIG_GLOBAL_CACHE_DIR": str(runtime)}
    if "-ios." in target:
        # Nothing linked for iOS is shipped, so Apple's libc++ may stay unresolved.
        env["ZIG_LIB_DIR"] = f"{sdk}/ios"
        words = [_UNRESOLVED if word == "-lc++" else word for word in words] + ["-nostdlib"]
    if "-shared" in words and "-install_name" not in words:
        name = Path(words[words.index("-o") + 1]).name
        words += ["-Xlinker", "-install_name", "-Xlinker", f"@rpath/{name}"]
    with files.scratch_folder() as scratch:
        command: process.Command = [packaged.zig(), "cc", "-target", target, "-O2", "-g0", "-s"]
        return process.attach([*command, *words], env | {"ZIG_LOCAL_CACHE_DIR": str(scratch)})


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
