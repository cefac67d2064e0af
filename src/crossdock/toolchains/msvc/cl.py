"""cl.exe's options as clang's."""

import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from crossdock.toolchains.msvc import link
from crossdock.toolchains.msvc.arguments import Command, is_option, path, stop

# MSVC assumes none of what these turn off, and only warns of the rest.
_AS_MSVC = (
    *("-fno-strict-aliasing", "-fwrapv", "-fcommon", "-ffp-contract=off", "-ffunction-sections"),
    *("-Wno-error=implicit-function-declaration", "-Wno-error=implicit-int"),
    *("-Wno-error=incompatible-pointer-types", "-Wno-error=incompatible-function-pointer-types"),
    *("-Wno-error=int-conversion", "-Wno-error=return-mismatch", "-Wno-c++11-narrowing"),
    *("-Wno-register", "-Wno-reserved-user-defined-literal", "-Wno-microsoft"),
)
# Each pattern is for an option without its first character. `\1` is what its brackets took.
_OPTIONS = frozendict(
    {
        r"D([^=#]+)[=#]((?s:.*))": (r"-D\1=\2",),
        r"([DU].+)": (r"-\1",),
        r"(?:external:)?I(.+)": (r"-I\1",),
        r"FI(.+)": ("-include", r"\1"),
        "O[2x]": ("-O2",),
        "O1": ("-Os",),
        "Od": ("-O0",),
        "w|W0": ("-w",),
        "J": ("-funsigned-char",),
        "Zp": ("-fpack-struct=1",),
        r"Zp(\d+)": (r"-fpack-struct=\1",),
        "GR-": ("-fno-rtti",),
        "Zs": ("-fsyntax-only",),
        "fp:fast": ("-fno-math-errno", "-funsafe-math-optimizations", "-ffp-contract=fast"),
        "fp:contract": ("-ffp-contract=on",),
        "fp:(?:strict|except)": ("-frounding-math", "-ffp-exception-behavior=strict"),
        "volatile:ms": ("-fms-volatile",),
        "Zc:char8_t-": ("-fno-char8_t",),
        "Zc:trigraphs": ("-ftrigraphs",),
        r"arch:SSE4\.2": ("-msse4.2",),
        "arch:AVX": ("-mavx",),
        "arch:AVX2": ("-march=haswell",),
        "arch:AVX512": ("-march=skylake-avx512",),
        r"arch:(armv\d\.\d)": (r"-march=\1-a",),
        # Warnings, debug information and tuning, or what clang does anyway.
        r"nologo|[Ww].*|Z[i7fom].*|Zc:.*|O.*|G[ATFLRSdefmswy].*|EH[sc-]*r?|M[DTP]\d*|F[CSdap].*"
        r"|Y.*|bigobj|utf-8|\w+-charset:utf-8|permissive-?|sdl-?|d[12].*|Q.*|fp:(?:precise|except-)"
        r"|(?:diagnostics|experimental|external|errorReport|favor|analyze|volatile).*|Brepro"
        r"|arch:(?:IA32|SSE2?)|openmp-|guard:.*-": (),
    }
)
_REFUSED = frozendict(
    {
        "openmp.*": "there is no OpenMP runtime for Windows here",
        "EH.*a.*": "clang cannot turn Windows' own exceptions into C++'s",
        "clr.*|ZW": "clang does not compile for .NET or WinRT",
        "M[DT]d|LDd": "the debug C runtime comes only with Visual Studio",
        "G[zrv]": "MinGW's headers need the usual calling convention",
        "guard:.*": "MinGW's runtime is built without Control Flow Guard",
        "fsanitize.*": "there are no runtimes for sanitizers",
        r"arch:.*|\w+-charset:.*": "clang has no equivalent",
    }
)
_TAKES_THE_NEXT = re.compile(r"[-/](D|U|I|FI|Tc|Tp|external:I|F[oei]:)")
_LANGUAGES = frozendict({".c": "c", **dict.fromkeys((".cc", ".cpp", ".cxx"), "c++")})


@dataclass
class _Request:
    flags: list[str] = field(default_factory=list)
    sources: dict[str, str] = field(default_factory=dict)  # each with its language, if it is named
    standards: dict[str, str] = field(default_factory=dict)  # by language
    outputs: dict[str, str] = field(default_factory=dict)  # by the letter after /F
    modes: set[str] = field(default_factory=set)
    for_linker: list[str] = field(default_factory=list)

    def take(self, word: str) -> None:
        option = word[1:]
        if not is_option(word):
            if Path(word).suffix.lower() in (".obj", ".o", ".lib", ".a", ".res"):
                self.for_linker.append(word)
            else:
                self.sources[path(word)] = ""
        elif option in ("c", "E", "EP", "P", "LD", "TC", "TP"):
            self.modes.add(option)
        elif option.startswith(("Tc", "Tp")):
            self.sources[path(option[2:])] = "c" if option[1] == "c" else "c++"
        elif found := re.fullmatch(r"F([oei]):?(.+)", option):
            self.outputs[found[1]] = path(found[2])
        elif found := re.fullmatch(r"-?std[:=](?:c|gnu)(\+\+)?(\w+)", option):
            plus, year = found[1] or "", re.sub("preview|(latest)", "", found[2]) or "23"
            self.standards[f"c{plus}"] = f"-std=gnu{plus}{year}"
        else:
            self.flags += _for_clang(word)

    def compile(self, source: str) -> Command:
        forced = "c++" if "TP" in self.modes else "c" if "TC" in self.modes else ""
        language = self.sources[source] or forced or _LANGUAGES.get(Path(source).suffix, "c")
        flags = [*_AS_MSVC, *self.flags, *filter(None, [self.standards.get(language)])]
        if language == "c++":
            return ["CXX", *flags, "-Xclang", f"--dependent-lib={link.CXX}", "-x", "c++"]
        return ["CC", *flags, "-x", "c"]

    def output(self, letter: str, source: str, suffix: str) -> str:
        named = self.outputs.get(letter, "./")
        if named.endswith("/"):
            return f"{named}{Path(source).stem}{suffix}"
        return named if Path(named).suffix else f"{named}{suffix}"


def commands(words: Sequence[str]) -> Iterator[Command]:
    request, rest = _Request(), iter(words)
    for word in rest:
        if word in ("/link", "-link"):
            request.for_linker += rest
        else:
            request.take(word + next(rest, "") if _TAKES_THE_NEXT.fullmatch(word) else word)
    if not (inputs := [*request.sources, *request.for_linker]):
        stop("cl.exe was given no source file")
    if request.modes & {"E", "EP", "P"}:
        for source in request.sources:
            output = ["-o", request.output("i", source, ".i")] * ("P" in request.modes)
            # What reads the output, such as cffi, must not meet the toolchain's own lines.
            options = ["-DCROSSDOCK_PREPROCESSING", "-E", *["-P"] * ("EP" in request.modes)]
            yield [*request.compile(source), *options, *output, source]
        return
    objects = [request.output("o", source, ".obj") for source in request.sources]
    compiles = [
        [*request.compile(source), "-c", "-o", made, source]
        for source, made in zip(request.sources, objects, strict=True)
    ]
    yield from compiles
    if "c" not in request.modes and "-fsyntax-only" not in request.flags:
        is_dll = "LD" in request.modes
        own = [f"/OUT:{request.output('e', inputs[0], '.dll' if is_dll else '.exe')}"]
        own += ["/DLL"] * is_dll + [f"/DEFAULTLIB:{link.CXX}" for c in compiles if c[0] == "CXX"]
        yield from link.link([*own, *objects, *request.for_linker])


def _for_clang(word: str) -> list[str]:
    option = path(word[1:]) if re.match("(external:|F)?I", word[1:]) else word[1:]
    for pattern, flags in _OPTIONS.items():
        if found := re.fullmatch(pattern, option):
            return [found.expand(flag) for flag in flags]
    for pattern, reason in _REFUSED.items():
        if re.fullmatch(pattern, option):
            stop(f"{word} needs MSVC: {reason}; remove it, or use 'builder: cibuildwheel'")
    # As MSVC does. Many a setup.py gives it GCC's flags.
    print(f"cl: warning: ignoring unknown option '{word}'", file=sys.stderr)
    return []
