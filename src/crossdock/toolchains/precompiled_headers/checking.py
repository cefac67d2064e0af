"""Whether a file means the same when its preamble comes from a precompiled header."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from crossdock.support import process
from crossdock.support.errors import CommandError

# A header can tell by these that it is not read from the source file.
_TELLTALES = ("__BASE_FILE__", "__INCLUDE_LEVEL__")
_MARK = "crossdock_mark"
_LINE_MARKER = re.compile(r'^# \d+ "((?:\\.|[^"\\])*)".*\n', re.MULTILINE)
_PRAGMA = re.compile(r"^\s*#\s*pragma\s+(?:GCC\s+|clang\s+)?(.*)", re.MULTILINE)
# Those that clang is known to carry through a precompiled header, or that end with their statement.
_SAFE_PRAGMA = re.compile(
    r"(diagnostic|system_header|poison|warning|message|deprecated|region|endregion|pack|STDC|fp"
    r"|float_control|attribute|visibility|loop|(no)?unroll|ivdep|omp (?!declare|begin|requires))"
)
_POP = '#undef {0}\n#define {0} 7\n#pragma pop_macro("{0}")\n#if {0} != 7\n#error\n#endif\n'
_PUSHED = re.compile(rb'push_macro\b(?:\s*\(\s*\\?"(\w+))?')


def can_go_first(header: Path, macros: Sequence[str], compiler: list[str], probe: Path) -> bool:
    """`macros` are those that the file defines before it has included all of `header`."""

    def preprocessed(text: str) -> str:
        probe.write_text(text)
        return process.query([*compiler, "-w", "-E", "-dD", probe])

    include = f'#include "{header.name}"\n'
    poison = " ".join(("#pragma GCC poison", *_TELLTALES, *macros))
    try:
        # The headers must not use the file's macros, and its own #include lines must then be idle.
        first, _, second = preprocessed(f"{poison}\n{include}{_MARK}\n{include}").rpartition(_MARK)
        if _LINE_MARKER.sub("", second).strip() or _leaves_a_pragma_open(first):
            return False
        # clang forgets the macros that were pushed, so popping one has to change nothing.
        pushed = _pushed_macros(first)
        pops = "".join(_POP.format(name) for name in pushed)
        return "" not in pushed and bool(preprocessed(include + pops))
    except CommandError, OSError:
        return False


def _leaves_a_pragma_open(text: str) -> bool:
    pragmas = _PRAGMA.findall(text)
    steps = [pragma for pragma in pragmas if pragma.startswith("visibility")]
    is_balanced = 2 * sum("push" in step for step in steps) == len(steps)
    return not (is_balanced and all(map(_SAFE_PRAGMA.match, pragmas)))


def _pushed_macros(text: str) -> set[str]:
    """The preprocessor's output does not show them. An empty name is one that is computed."""
    names = {name for name in _LINE_MARKER.findall(text) if not name.startswith("<")}
    paths = (os.fsencode(name).decode("unicode_escape").encode("latin-1") for name in names)
    texts = (Path(os.fsdecode(path)).read_bytes() for path in paths)
    return {name.decode() for content in texts for name in _PUSHED.findall(content)}
