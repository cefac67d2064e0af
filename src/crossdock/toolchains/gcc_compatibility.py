"""What becomes of the GCC flags that clang would refuse, or would ignore without a word.

The compiler's scripts run this module when they see such a flag. It prints the new arguments.
"""

import os
import shlex
import sys
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from pathlib import Path

STATIC = ("-static", "--static", "-static-pie")

# Each flag is a shell pattern.
_DROPPED = (
    # A release is for the row's baseline CPU, never for the machine that builds it.
    *("-march=native", "-mcpu=native", "-mtune=native"),
    # These steer passes that only GCC has.
    *("-fipa-*", "-fno-ipa-*", "-flto-partition=*", "-fvect-cost-model=*", "-fopt-info*"),
    # clang knows -ftree-vectorize and -ftree-slp-vectorize.
    *("-fno-var-tracking-assignments", "-ftree-[!sv]*", "-fno-tree-[!sv]*"),
    # clang does this anyway, or stops at the first line that needs it.
    *("-fno-gnu-unique", "-fconcepts", "-fext-numeric-literals", "-Wl,--copy-dt-needed-entries"),
    # A row has one C++ library.
    *("-stdlib=libstdc++", "-stdlib=libc++"),
)
_REPLACED: frozendict[str, tuple[str, ...]] = frozendict(
    {
        **dict.fromkeys(_DROPPED, ()),
        "-flto=[0-9]*": ("-flto",),
        "-fsingle-precision-constant": ("-Xclang", "-cl-single-precision-constant"),
        "-fstack-check": ("-fstack-clash-protection",),
        "-ffloat-store": ("-include", str(Path(__file__).with_name("float_store.h"))),
    }
)
_REFUSED = frozendict(
    {
        "-fnon-call-exceptions": "throw from a signal handler",
        "-fsignaling-nans": "keep the traps of signalling NaNs",
        "-fkeep-inline-functions": "emit inline functions that nothing calls",
        "-fno-aggressive-loop-optimizations": "define a loop that overruns its array",
    }
)
PATTERNS = (*_REPLACED, *_REFUSED)


def for_clang(arguments: Iterable[str]) -> Iterator[str]:
    for word in arguments:
        if word in _REFUSED:
            advice = "remove the flag, or build with GCC through cibuildwheel or a toolchain file"
            sys.exit(f"error: {word} is GCC's, and clang cannot {_REFUSED[word]}; {advice}")
        elif pattern := next((p for p in _REPLACED if fnmatchcase(word, p)), None):
            yield from _REPLACED[pattern]
        elif word.startswith("@"):
            yield from _response_file(word)
        else:
            yield word


def _response_file(word: str) -> list[str]:
    """It is written out only if it holds a flag that matters, since it may be very long."""
    try:
        words = shlex.split(os.fsdecode(Path(word[1:]).read_bytes()))
    except OSError, ValueError:
        return [word]  # a name such as @rpath/libz.dylib, or clang's to complain of
    rewritten = list(for_clang(words))
    return [word] if rewritten == words and set(STATIC).isdisjoint(words) else rewritten


if __name__ == "__main__":
    sys.stdout.buffer.write(os.fsencode(shlex.join(for_clang(sys.argv[1:]))))
