"""One cause behind many failures: telling that it is one, and naming all that it hit."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache

from crossdock.manifest import TargetResult
from crossdock.support.console.grid import fill
from crossdock.systems import PLATFORMS

# A compiler names a file of the build's own copy, and the user wants to open theirs.
_STAGED = re.compile(r"(?<![\w./-])(?:(?:\.\./)+|/\S*/builds/[^/\s]+/\d+/)source/")
_DIAGNOSTIC = re.compile(r"\S+:\d+(:\d+)?: (fatal )?error: ")
_PARTICULARS = re.compile(
    r"""
      (?<![\w./-])/[^\s'"`]*/                               # the folder of an absolute path
    | (?<![\w.+!-])[\w.+!-]+\.(whl|tar\.gz|zip)\b
    | (?<=\.)(cpython-|cp3|abi3)[\w.-]*(?=\.(so|pyd)\b)     # an extension module's tag
    | (?<![a-z])(python|cpython-|cp)3\.?\d+t?
    | \b0x[0-9a-f]{8,}\b                                    # an address
    | (?<=\ in\ )\d+\.\d+s\b                                # how long the tests took
    """,
    re.VERBOSE,
)


def in_checkout(text: str) -> str:
    return _STAGED.sub("", text)


def general(text: str) -> str:
    """`text` without what only tells one build from another."""
    text = _PARTICULARS.sub("*", in_checkout(text))
    text = re.sub(r"\bPython 3\.\d+t?\b", "that Python", text)
    return _platform_words().sub(lambda m: "that platform" if m[0] in PLATFORMS else "*", text)


def merged(reasons: Iterable[str]) -> dict[str, str]:
    """What to show for each: one general text for those that differ only in their build."""
    alike = defaultdict(list)
    for reason in dict.fromkeys(reasons):
        alike[general(reason)].append(reason)
    return {one: text if same[1:] else one for text, same in alike.items() for one in same}


@cache
def _platform_words() -> re.Pattern[str]:
    words = {
        word
        for system in PLATFORMS.values()
        if not system.is_portable
        for word in (system.name, system.processor, system.arch.machine, system.arch.triplet)
    }
    choices = "|".join(map(re.escape, sorted(filter(None, words), key=len, reverse=True)))
    return re.compile(rf"(?<![^\W_])(?:{choices})(?![^\W_])")


def cause(result: TargetResult) -> object:
    """Equal for two failures if mending one should mend the other."""
    failed = [check for check in result.checks if not check.passed]
    lines = ((failed[0].error if failed else None) or result.failure() or "").splitlines()
    # What a compiler prints after its first error varies with the target and with timing.
    if lines[1:] and _DIAGNOSTIC.match(in_checkout(lines[1])):
        del lines[2:]
    crashes = [(c.crash.signal, c.crash.instruction, c.crash.backtrace) for c in failed if c.crash]
    places = [(signal, at, *map(general, frames[:1])) for signal, at, frames in crashes[:1]]
    return general("\n".join(lines)), *places


def apart(row: TargetResult) -> Iterator[TargetResult]:
    """Each failure in a row's record: a build that left no file, and each file that failed."""
    failed = [check for check in row.checks if not check.passed]
    if row.has_failed_build():
        yield row.model_copy(update={"checks": ()})
    for name in dict.fromkeys(check.file for check in failed):
        yield row.with_checks(check for check in failed if check.file == name)


def by_row(hit: Iterable[tuple[str, str]]) -> Iterator[tuple[str, list[str]]]:
    """From pairs of a row and a part of it, such as `3.15`: the parts, and the rows with those."""
    parts: dict[str, dict[str, None]] = defaultdict(dict)
    for row, part in hit:
        parts[row][part] = None
    rows = defaultdict(list)
    for row, own in parts.items():
        rows[", ".join(own)].append(row)
    return iter(rows.items())


def listed(hit: Iterable[tuple[str, str]], indent: int) -> Iterator[str]:
    """`by_row` as lines such as `3.14, 3.15 of linux-x64, linux-arm64`."""
    for parts, rows in by_row(hit):
        yield fill(" " * indent, [f"{parts} of " * bool(parts) + ", ".join(rows)], hang=2)
