"""What makes MinGW's clang agree with the Python that MSVC built, and take code written for it."""

import json
import re
from collections.abc import Iterable
from pathlib import Path

from crossdock.hardware.architectures import Arch
from crossdock.support import files

# Each has a `long double` form whose name ends in l.
_MATHS = """
acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp2 expm1 fabs fdim
floor fma fmax fmin fmod frexp hypot ilogb ldexp lgamma llrint llround log log10 log1p log2 logb
lrint lround nan nearbyint nextafter pow remainder remquo rint round scalbln scalbn sin sinh sqrt
tan tanh tgamma trunc cabs cacos cacosh carg casin casinh catan catanh ccos ccosh cexp cimag clog
conj cpow cproj creal csin csinh csqrt ctan ctanh
"""
_NOT_BUILTINS = "modf sincos clog10 __fpclassify __isnan __signbit _chgsign"
_IRREGULAR = {
    **dict.fromkeys(("strtold", "__mingw_strtold"), "strtod"),
    **dict.fromkeys(("wcstold", "__mingw_wcstold"), "wcstod"),
    **dict.fromkeys(("nexttoward", "nexttowardl"), "nextafter"),
    # It has no twin, so a link that needs it fails with this name.
    "nexttowardf": "nexttowardf_takes_an_80_bit_long_double_in_mingw",
}
# Microsoft's headers lack these, so code that was written for them declares its own.
_NOT_IN_THE_SDK = frozendict({"winternl.h": ("KWAIT_REASON", "THREAD_STATE")})
# For each architecture, what libffi's source wrongly assumes of a GNU compiler with these flags.
LIBFFI_EDITS = frozendict(
    # That `long double` is returned in memory. A `double` then would be too.
    x64=("src/x86/ffitarget.h", "DEFAULT_ABI = FFI_GNUW64", "DEFAULT_ABI = FFI_WIN64"),
    # That __declspec is a macro for __attribute__.
    x86=("src/x86/ffi.c", "__declspec(fastcall)", "__attribute__((fastcall))"),
)
# A module has its own C++ runtime, unless it shares one with a DLL of its build.
STATIC_CXX_IN_MODULES = """\
is_alone=
for word; do
    case $word in
    -Wl,*) ;;
    *.pyd) is_alone=1 ;;
    *.dll.a | *.dll) is_alone=; break ;;
    esac
done
[ -z "$is_alone" ] ||
    set -- "$@" -Wno-unused-command-line-argument -static-libstdc++ -Wl,--gc-sections"""


def has_wider_long_double(arch: Arch) -> bool:
    """Than MSVC's, which is a `double`."""
    return arch.name != "arm64"


def flags(arch: Arch, folder: Path, system_headers: Iterable[Path]) -> list[str]:
    """The files that they name are written into `folder`."""
    overlay, any_case = folder / "any-case.json", folder / "any-case"
    headers = {path.name: path for place in system_headers for path in sorted(place.glob("*.h"))}
    own = folder / "as-in-the-sdk"
    for name, enums in _NOT_IN_THE_SDK.items():
        files.write_atomically(own / name, _without(headers[name], enums))
        headers[name] = own / name
    overlay.write_text(json.dumps(_in_any_case(any_case, headers.values())))
    found = ["-fms-extensions", "-ivfsoverlay", str(overlay), f"-idirafter{any_case}"]
    found += ["-isystem", str(own)]
    if has_wider_long_double(arch):
        (header := folder / "long_double.h").write_text(_to_double_functions(arch))
        # MinGW's inline functions pick an 80-bit value apart.
        found += ["-mlong-double-64", "-D__CRT__NO_INLINE=1", "-include", str(header)]
    return found


def _without(header: Path, enums: Iterable[str]) -> str:
    """One that includes `header`, with other names for these enumerations and their members."""
    text = re.sub(r"(?s)/\*.*?\*/", "", header.read_text(errors="replace"))
    found = re.findall(rf"enum\s+(_(?:{'|'.join(enums)})\s*{{[^;]*);", text)
    names = dict.fromkeys(re.findall(r"\b[A-Za-z_]\w*", " ".join(found)))
    before = (f'#pragma push_macro("{name}")\n#define {name} __mingw_{name}\n' for name in names)
    after = (f'#pragma pop_macro("{name}")\n' for name in names)
    return "".join([*before, f'#include "{header}"\n', *after])


def _in_any_case(name: Path, headers: Iterable[Path]) -> dict[str, object]:
    """Code that was written on Windows includes <Windows.h>, and MinGW has <windows.h>."""
    entries = [
        {"type": "file", "name": path.name, "external-contents": str(path)} for path in headers
    ]
    root = {"type": "directory", "name": str(name), "contents": entries}
    return {"version": 0, "case-sensitive": "false", "roots": [root]}


def _to_double_functions(arch: Arch) -> str:
    """MinGW's `long double` functions take 80 bits, so each call goes to the `double` one."""
    names = {f"{name}l": name for name in (*_MATHS.split(), *_NOT_BUILTINS.split())} | _IRREGULAR
    prefix = "_" * (arch.bits == 32)  # of every C name in an object file
    builtins = [*(f"{name}l" for name in _MATHS.split()), "nexttoward", "nexttowardl"]
    lines = [
        "#if !(defined __ASSEMBLER__ || defined RC_INVOKED || defined CROSSDOCK_PREPROCESSING)",
        *(f"#pragma redefine_extname {wide} {prefix}{narrow}" for wide, narrow in names.items()),
        *(f"#define __builtin_{wide} __builtin_{names[wide]}" for wide in builtins),
        # The only caller is libc++, which may not have declared the function yet.
        '#ifdef __cplusplus\nextern "C" float nexttowardf(float, long double);',
        "#define __builtin_nexttowardf ::nexttowardf\n#endif",
        "#endif\n",
    ]
    return "\n".join(lines)
