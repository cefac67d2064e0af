"""Lists and counts inside a sentence."""

from collections.abc import Iterable


def series(items: Iterable[str], most: int | None = None) -> str:
    """`a, b and c`, or with `most` perhaps `a, b and 7 more`."""
    words = list(dict.fromkeys(items))
    if most and len(words) > most + 1:
        words[most:] = [f"{len(words) - most} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def counted(number: int, one: str, many: str) -> str:
    return f"{number} {one if number == 1 else many}"
