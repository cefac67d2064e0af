"""Stands where clang expects MinGW's `ld`. zig's lld links PE files only in Microsoft's dialect."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from crossdock.fetch import packaged
from crossdock.support import process
from crossdock.support.errors import CrossdockError
from crossdock.toolchains import mingw_runtime
from crossdock.toolchains.link_words import expand

_SWITCHES = {
    "--shared": "-dll",
    "-shared": "-dll",
    "--export-all-symbols": "-export-all-symbols",
    "--exclude-all-symbols": "-exclude-all-symbols",
    "--allow-multiple-definition": "-force:multiple",
    "--fatal-warnings": "-WX",
    "--no-gc-sections": "-opt:noref",
    "--disable-auto-import": "-auto-import:no",
}
_WITH_VALUE = {
    "-o": "-out:",
    "-e": "-entry:",
    "--entry": "-entry:",
    "-u": "-include:",
    "--undefined": "-include:",
    "--out-implib": "-implib:",
    "--output-def": "-output-def:",
    "--subsystem": "-subsystem:",
    "--stack": "-stack:",
    "--heap": "-heap:",
    "--image-base": "-base:",
    "--exclude-symbols": "-exclude-symbols:",
    "--wrap": "-wrap:",
    "--delayload": "-delayload:",
    "-Map": "-lldmap:",
}
# These ask for what happens anyway.
_IGNORED = (
    *("-s", "-S", "--strip-all", "--strip-debug", "--gc-sections", "--no-undefined", "-O1", "-O2"),
    *("--as-needed", "--no-as-needed", "--start-group", "--end-group", "--enable-auto-import"),
    *("--enable-auto-image-base", "--no-insert-timestamp", "--dynamicbase", "--nxcompat"),
    *("--high-entropy-va", "--large-address-aware", "crtbegin.o", "crtend.o"),
)
_IGNORED_WITH_VALUE = ("-m", "--sysroot", "--major-image-version", "--minor-image-version")
_IN_THE_RUNTIME = (
    *("mingw32", "mingwex", "moldname", "msvcrt", "ucrt", "gcc", "gcc_eh", "gcc_s", "unwind"),
    *("m", "pthread", "winpthread", "atomic", "ssp", "ssp_nonshared", "uuid"),
)
_MACHINES = {"x86_64": "x64", "aarch64": "arm64"}


@dataclass
class _Link:
    arch: str
    folders: list[Path] = field(default_factory=list)
    whole_archive: bool = False
    static: bool = False

    def translate(self, arguments: list[str]) -> Iterator[str]:
        self.folders += [Path(word[2:]) for word in arguments if word.startswith("-L")]
        words = iter(arguments)
        for word in words:
            option, _, value = word.partition("=")
            if option in _WITH_VALUE:
                yield _WITH_VALUE[option] + (value or next(words))
            elif option in _IGNORED_WITH_VALUE:
                value or next(words)
            elif word in _SWITCHES:
                yield _SWITCHES[word]
            elif word in ("--whole-archive", "--no-whole-archive"):
                self.whole_archive = word == "--whole-archive"
            elif word in ("-Bstatic", "-Bdynamic"):
                self.static = word == "-Bstatic"
            elif word.startswith("-l"):
                yield from map(self.input, self.libraries(word[2:]))
            elif not (word in _IGNORED or word.startswith("-L")):
                if word.startswith("-"):
                    raise CrossdockError(f"the linker for Windows has no option {word}")
                yield self.input(Path(word))

    def input(self, path: Path) -> str:
        if path.suffix == ".def":
            return f"-def:{path}"
        return f"-wholearchive:{path}" if self.whole_archive else str(path)

    def libraries(self, name: str) -> list[Path]:
        if name in _IN_THE_RUNTIME:
            return []
        if name in ("c++", "stdc++"):
            folder = mingw_runtime.cxx_runtime(self.arch)
            return [folder / library for library in mingw_runtime.CXX_LIBRARIES]
        names = [f"lib{name}.a", f"{name}.lib"]
        if not self.static:
            names = [f"lib{name}.dll.a", *names, f"lib{name}.dll", f"{name}.dll"]
        candidates = (folder / file for folder in self.folders for file in names)
        found = next(filter(Path.is_file, candidates), None)
        if found := found or mingw_runtime.import_library(self.arch, name.lower()):
            return [found]
        raise CrossdockError(f"unable to find library -l{name}")


def main(arch: str, *arguments: str) -> int:
    lib = mingw_runtime.c_runtime(arch) / "lib"
    command: process.Command = [
        *(packaged.zig(), "lld-link", "-lldmingw", "-nologo", "-brepro", "-build-id:no"),
        *(f"-machine:{_MACHINES[arch]}", "-alternatename:__image_base__=__ImageBase"),
        *("-opt:ref", "-opt:noicf", "-stack:2097152"),
        *_Link(arch, [lib]).translate(expand(arguments)),
        *(lib / name for name in ("libmingw32.a", "libmingwex.a", "libgcc.a")),
        *sorted(lib.glob("*.lib")),
    ]
    done = process.run(command, check=False)
    if "undefined symbol" in done.output:
        done = process.run([*command, mingw_runtime.extras(arch)], check=False)
    print(done.output, end="", file=sys.stderr)
    return done.returncode


if __name__ == "__main__":
    try:
        sys.exit(main(*sys.argv[1:]))
    except CrossdockError as error:
        sys.exit(f"ld: error: {error}")
