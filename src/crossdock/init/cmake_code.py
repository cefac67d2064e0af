"""A project's CMake commands, and whether a default Linux build is sure to run each."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from crossdock.support import files

_COMMENT = re.compile(r'("(?:\\[\s\S]|[^"\\])*")|#\[(=*)\[[\s\S]*?\]\2\]|#.*')
_COMMAND = re.compile(r'^[ \t]*(\w+)[ \t]*\(((?:"(?:\\[\s\S]|[^"\\])*"|[^()"]|\([^()]*\))*+)', re.M)
_WORD = re.compile(r'"((?:\\[\s\S]|[^"\\])*)"|([^\s"]+)')
_HERE = re.compile(r"\$\{CMAKE_CURRENT_(SOURCE|LIST)_DIR\}/")
_TRUTHS = dict.fromkeys(("ON", "TRUE", "YES", "1"), True)
_TRUTHS |= dict.fromkeys(("OFF", "FALSE", "NO", "0"), False)
_LINUX = {"UNIX": True} | dict.fromkeys(("APPLE", "WIN32", "MSVC", "ANDROID", "EMSCRIPTEN"), False)
_DEEPEST = 20  # of files that include each other

Truth = bool | None  # None where only CMake could tell


@dataclass(frozen=True)
class Command:
    name: str  # in lower case
    words: tuple[str, ...]
    runs: Truth
    is_plain: bool  # in the top file, and in no block


def commands(path: Path, defines: Mapping[str, str] = {}) -> list[Command]:
    """Those of `path` and of the files that it names outright, less those sure not to run."""
    known = _LINUX | {name: _TRUTHS.get(value.upper()) for name, value in defines.items()}
    return list(_walk(path, known, True, set(), 0))


def _walk(
    path: Path, known: dict[str, Truth], reached: Truth, seen: set[Path], depth: int
) -> Iterator[Command]:
    if depth > _DEEPEST or not path.is_file() or path.resolve() in seen:
        return
    seen.add(path.resolve())
    # For each open block: whether its present branch is taken, and whether no earlier one was.
    blocks: list[tuple[Truth, Truth]] = []
    for found in _COMMAND.finditer(_COMMENT.sub(lambda m: m[1] or "", files.lenient_text(path))):
        name, words = found[1].lower(), tuple(a or b for a, b in _WORD.findall(found[2]))
        if name in ("if", "elseif", "else"):
            still_open = blocks.pop()[1] if blocks and name != "if" else True
            holds = True if name == "else" else _holds(words, known)
            blocks.append((_all(still_open, holds), _all(still_open, _not(holds))))
        elif name in ("function", "macro", "foreach", "while"):
            blocks.append((None, None))
        elif name in ("endif", "endfunction", "endmacro", "endforeach", "endwhile"):
            del blocks[-1:]
        elif (runs := _all(reached, *(taken for taken, _ in blocks))) is not False:
            yield Command(name, words, runs, is_plain=not depth and not blocks)
            if name == "option" and len(words) > 1:
                known.setdefault(
                    words[0], _TRUTHS.get((*words, "OFF")[2].upper()) if runs else None
                )
            elif name == "return":
                reached = _all(reached, _not(_all(*(taken for taken, _ in blocks))))
            elif name == "set" and words:
                known[words[0]] = None
            elif name in ("include", "add_subdirectory") and words:
                named = path.parent / _HERE.sub("", words[0])
                inner = named if name == "include" else named / "CMakeLists.txt"
                yield from _walk(inner, known, runs, seen, depth + 1)


def _holds(words: tuple[str, ...], known: Mapping[str, Truth]) -> Truth:
    if "OR" in words or any("(" in word for word in words):
        return None
    terms = (term.partition("NOT ") for term in " ".join(words).split(" AND "))
    return _all(
        *(_not(known.get(b)) if negated and not a else known.get(a) for a, negated, b in terms)
    )


def _all(*truths: Truth) -> Truth:
    return False if False in truths else None if None in truths else True


def _not(truth: Truth) -> Truth:
    return None if truth is None else not truth
