"""What Python is like on Windows, where MSVC built it."""

from collections.abc import Mapping

from crossdock.systems.base import System
from crossdock.systems.identity import Identity

# Each of these decides how a module is compiled, and touches nothing that only Windows has.
_ASK_FOR_THE_TARGET = (
    *("new_compiler", "get_default_compiler", "setup_helpers", "scikit_build_core.settings"),
    *("mypyc", "mypy.options", "python_info", "Cython.Compiler"),
)
_BUILD = 10240  # of the first Windows 10
_PROCESSORS = frozendict(AMD64="AMD64", ARM64="ARM64", x86="Intel")


def identity(system: System) -> Identity:
    version = f"10.0.{_BUILD}"
    fields = {"major": 10, "minor": 0, "build": _BUILD, "platform": 2, "service_pack": ""}
    return Identity(
        name=system.os_name,
        release="10",
        compiler=f"MSC v.1944 {system.arch.bits} bit ({_PROCESSORS[system.processor]})",
        values={"sys.platform": "win32", "os.name": "nt"},
        results={
            "sys.getwindowsversion": fields,
            "platform.version": version,
            "platform.win32_ver": ("10", version, "SP0", "Multiprocessor Free"),
            "platform.architecture": (f"{system.arch.bits}bit", "WindowsPE"),
        },
        libraries=_ASK_FOR_THE_TARGET,
    )


def dlls(abi: str) -> tuple[str, ...]:
    if abi.startswith("abi3"):
        return (f"python{abi.removeprefix('abi')}.dll",)
    own = f"python{abi.removeprefix('cp')}.dll"
    has_abi3t = int(abi.removeprefix("cp3").removesuffix("t")) >= 15
    return (own, *["python3.dll"] * (not abi.endswith("t")), *["python3t.dll"] * has_abi3t)


def variables(system: System, abi: str) -> Mapping[str, object]:
    sizes = {name: value for name, value in system.python_macros.items() if value is not None}
    names = dict.fromkeys(("LIBRARY", "LDLIBRARY", "LIBPYTHON"), dlls(abi)[0])
    return {**sizes, **names, "EXE": ".exe", "SHLIB_SUFFIX": ".dll", "CCSHARED": ""}


def completed_pyconfig(text: str, abi: str) -> str:
    """With what it says only to MSVC, or leaves to the command line."""
    is_threaded = abi.endswith("t")
    return f"""\
#ifndef CROSSDOCK_PYCONFIG_H
#define CROSSDOCK_PYCONFIG_H
#if defined _WIN64 && !defined MS_WIN64
#define MS_WIN64
#endif
#if {int(is_threaded)} && !defined Py_GIL_DISABLED
#define Py_GIL_DISABLED 1
#endif
{text}
#undef SIZEOF_TIME_T
#define SIZEOF_TIME_T 8

#if defined __SIZEOF_LONG_DOUBLE__ && __SIZEOF_LONG_DOUBLE__ != 8
#error "long double has 64 bits in Python for Windows; compile with -mlong-double-64"
#endif
#ifdef _USE_32BIT_TIME_T
#error "time_t has 64 bits in Python for Windows; do not define _USE_32BIT_TIME_T"
#endif
#if defined __MINGW32__ && !defined _UCRT
#error "Python for Windows uses the UCRT, and this compiler uses msvcrt.dll"
#endif

#if defined __aarch64__ && defined Py_GIL_DISABLED && PY_MINOR_VERSION < 15
#include <intrin.h>
#define __getReg(n) __extension__({{ unsigned __int64 x; __asm__("mov %0, x" #n : "=r"(x)); x; }})
#endif

#if defined __clang__ && !defined Py_NO_LINK_LIB
#if defined Py_TARGET_ABI3T || (defined Py_LIMITED_API && defined Py_GIL_DISABLED)
#pragma comment(lib, "python3t.lib")
#elif defined Py_LIMITED_API
#pragma comment(lib, "python3.lib")
#else
#pragma comment(lib, "{dlls(abi)[0].removesuffix(".dll")}.lib")
#endif
#endif
#endif
"""
