"""What builds that have only ever met GCC take for granted, given to clang and libc++."""

from pathlib import Path

from crossdock.support import files

# Each is a shell pattern.
_DROPPED_FLAGS = (
    # A release is for the row's baseline CPU, never for the machine that builds it.
    *("-march=native", "-mcpu=native", "-mtune=native"),
    # These steer passes that only GCC has.
    *("-fipa-*", "-fno-ipa-*", "-flto-partition=*", "-fvect-cost-model=*", "-fopt-info*"),
    *("-fno-var-tracking-assignments", "-fno-aggressive-loop-optimizations", "-fno-gnu-unique"),
    *("-fconcepts", "-fext-numeric-literals", "-stdlib=libstdc++"),
    "-Wl,--copy-dt-needed-entries",
)
# libc++ and the C library hold what is in these.
_MERGED_LIBRARIES = ("stdc++fs", "c++fs", "supc++", "ssp")
_WITH_STDEXCEPT = "cerrno cstdint cstdio cstdlib"
_IN_STDCXX_H = """
    algorithm any array atomic bit bitset cassert cctype cerrno cfenv cfloat charconv chrono
    cinttypes climits clocale cmath complex condition_variable csetjmp csignal cstdarg cstddef
    cstdint cstdio cstdlib cstring ctime cwchar cwctype deque exception filesystem forward_list
    fstream functional future iomanip ios iostream iterator limits list locale map memory mutex new
    numbers numeric optional queue random ranges ratio regex set shared_mutex span sstream stack
    stdexcept string string_view system_error thread tuple type_traits typeindex typeinfo
    unordered_map unordered_set utility valarray variant vector
"""


def write_headers(folder: Path) -> Path:
    """Gives the folder, which has to come before libc++'s own."""
    stdexcept = f"#include_next <stdexcept>\n{_includes(_WITH_STDEXCEPT)}"
    files.write_atomically(folder / "stdexcept", stdexcept)
    files.write_atomically(folder / "bits/stdc++.h", f"#pragma once\n{_includes(_IN_STDCXX_H)}")
    return folder


def write_libraries(folder: Path) -> Path:
    for name in _MERGED_LIBRARIES:
        files.write_atomically(folder / f"lib{name}.a", "/* nothing to add */\n")
    return folder


def flag_filter(has_static_libc: bool) -> str:
    """Shell code that rewrites a script's arguments. Most commands have none to rewrite."""
    dropped = "|".join(_DROPPED_FLAGS)
    static = "-static" if has_static_libc else "-static-libstdc++"
    return f"""\
for word; do
    case $word in {dropped}|-static)
        for word; do
            shift
            case $word in
            {dropped}) ;;
            -static) set -- "$@" {static} -Wno-unused-command-line-argument ;;
            *) set -- "$@" "$word" ;;
            esac
        done
        break
    esac
done"""


def _includes(names: str) -> str:
    return "".join(f"#include <{name}>\n" for name in names.split())
