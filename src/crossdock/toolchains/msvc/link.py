"""The options of link.exe, lib.exe and rc.exe as those of clang, ar and windres."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from crossdock.toolchains.msvc.arguments import Command, is_option, path, stop
from crossdock.toolchains.msvc.directives import default_libraries

CXX = "c++"  # the library that every C++ object asks for
# MinGW's C runtime stands in for these.
_C_RUNTIMES = re.compile("libcmt|msvcrt|oldnames|(lib)?(ucrt|vcruntime)|legacy_stdio_definitions")
_CXX_RUNTIMES = ("libcpmt", "msvcprt")
# For debug information, link-time code generation and warnings. Python has its own manifest.
_IGNORED = re.compile("nologo|incremental|ltcg.*|manifest.*|debug.*|pdb.*|wx|ignore|nodefaultlib")


def link(words: Sequence[str]) -> Iterator[Command]:
    options, names = _parsed(words)
    folders = [path(value) for name, value in options if name == "libpath"]
    folders += filter(None, re.split("[:;]", path(os.environ.get("LIB", ""))))
    inputs = [_found(name, folders) for name in names]
    contents = {name: Path(name).read_bytes() for name in inputs if Path(name).is_file()}
    asked = [value for name, value in options if name == "defaultlib"]
    for name, data in contents.items():
        own = [*map(_stem, default_libraries(data))]
        if set(own) & set(_CXX_RUNTIMES):
            stop(
                f"{name} is C++ that MSVC compiled, whose ABI is not MinGW's; build it from source"
            )
        asked += own
    unwanted = {_stem(value) for name, value in options if name == "nodefaultlib"}
    asked = [name for name in dict.fromkeys(map(_stem, asked)) if name not in unwanted]
    inputs += [_found(f"{name}.lib", folders) for name in [*asked, "uuid"] if name != CXX]
    flags = [*_for_clang(name, value, [*contents.values()]) for name, value in options]
    # MSVC exports only what is marked or named.
    own = ["-s", "-Wl,--gc-sections,--exclude-all-symbols,-Xlink=-nodefaultlib"]
    yield ["CXX" if CXX in asked else "CC", *own, *flags, *filter(None, inputs)]


def lib(words: Sequence[str]) -> Iterator[Command]:
    options, names = _parsed(words)
    if "def" in dict(options) or not names:
        stop("this lib.exe only gathers object files into a library")
    output = Path(path(dict(options).get("out") or str(Path(names[0]).with_suffix(".lib"))))
    if str(output) not in names:
        output.unlink(missing_ok=True)
    yield ["AR", "qcsDL", str(output), *(name for name in names if name != str(output))]


def rc(words: Sequence[str]) -> Iterator[Command]:
    flags, source, rest = list[str](), "", iter(words)
    output = ""
    for word in rest:
        if not is_option(word):
            source = path(word)
        elif found := re.fullmatch(r"(?i).(fo|d|i|u)(.*)", word):
            value = found[2] or next(rest, "")
            if found[1].lower() == "fo":
                output = path(value)
            elif found[1].lower() == "i":
                flags.append(f"-I{path(value)}")
            else:  # windres reads a macro as a shell would
                flags.append(f"-{found[1].upper()}" + re.sub(r'["\\]', r"\\\g<0>", value))
    output = output or str(Path(source).with_suffix(".res"))
    yield ["RC", *flags, "-O", "res", "-i", source, "-o", output]


def _parsed(words: Sequence[str]) -> tuple[list[tuple[str, str]], list[str]]:
    """Each option's name and value, and the files."""
    parts = (word[1:].partition(":") for word in words if is_option(word))
    options = [(name.lower(), value) for name, _, value in parts]
    return options, [path(word) for word in words if not is_option(word)]


def _stem(library: str) -> str:
    return library.lower().removesuffix(".lib")


def _found(name: str, folders: Sequence[str]) -> str:
    """The file, or else the flag for one of Windows' libraries. Empty for the C runtime."""
    if Path(name).is_file() or not name.lower().endswith(".lib"):
        return name
    for folder in folders:
        for file in sorted(Path(folder).glob(name, case_sensitive=False)):
            return str(file)
    return "" if _C_RUNTIMES.fullmatch(_stem(name)) else f"-l{_stem(name)}"


def _for_clang(name: str, value: str, objects: Sequence[bytes]) -> list[str]:
    if _IGNORED.fullmatch(name) or name in ("libpath", "defaultlib"):
        return []
    # setuptools names PyInit_ even for a module that has only the newer hook.
    if name == "export" and value.startswith("PyInit_"):
        newer = value.replace("PyInit_", "PyModExport_", 1)
        value = newer if any(newer.encode() in data for data in objects) else value
    known = {
        "dll": ["-shared"],
        "out": ["-o", path(value)],
        "implib": ["-Xlinker", f"--out-implib={path(value)}"],
        "def": [path(value)],
    }
    # lld knows the rest of link.exe's options, and warns as it does of any other.
    return known.get(name, ["-Xlinker", f"-Xlink=-{name}{f':{value}' if value else ''}"])
