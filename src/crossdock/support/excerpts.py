"""The few lines of a command's output that are most likely to explain its failure."""

import re

_SHOWN = 6
_ERROR = re.compile(
    r"\b(error|ERROR)( ?\[\w+\]| [A-Z]+\d+)?:|^CMake Error|^\w*Error\b|^E[: ] "
    r"|undefined (symbol|reference)|No solution found"
)
# A warning's own text, and the source that a compiler quotes under it.
_NOT_AN_ERROR = re.compile(r"^\s*\d* \| |^\S+ (warning|note): |^\s*error:$")
# What comes before these, from Ninja and setuptools, may be a probe that was allowed to fail.
_REAL_WORK = re.compile(r"^\s*FAILED: |^building '.*' (extension|library)$")
_TRACEBACK = "Traceback (most recent call last):"
_EXCEPTION = re.compile(r"[\w.]+(:|$)")
# These only pass on the failure of a program, which has said more.
_ECHO = re.compile(r"CalledProcessError|(Compile|Link|Exec)Error|command .* failed")
_NEXT_TOPIC = re.compile(
    r"\[\d+/\d+\] |ninja: build stopped|Traceback |\d+ (errors?|warnings?).* generated\."
)


def excerpt(output: str) -> str:
    """The first real error, else the end."""
    lines = [line.rstrip() for line in output.splitlines() if line.strip()]
    errors = [n for n, line in enumerate(lines) if _ERROR.search(line)]
    errors = [n for n in errors if not _NOT_AN_ERROR.search(lines[n])]
    begun = next((n for n, line in enumerate(lines) if _REAL_WORK.match(line)), len(lines))
    ended = next((n for n in range(begun, len(lines)) if lines[n] == _TRACEBACK), len(lines))
    real = [n for n in errors if begun < n < ended]
    if not real and (raised := _last_exception(lines, errors)):
        return _joined(raised)
    # After Ninja's line come the command, and then all that it printed.
    printed = [begun + 2] if begun + 2 < len(lines) and "FAILED" in lines[begun] else []
    if not (starts := real or printed or errors):
        return _joined(lines[-_SHOWN:])
    shown = lines[starts[0] :][:_SHOWN]
    end = next((n for n, line in enumerate(shown) if n and _NEXT_TOPIC.match(line)), _SHOWN)
    return _joined(shown[:end])


def _last_exception(lines: list[str], errors: list[int]) -> list[str]:
    """With the place that raised it. Nothing, if an earlier error is its cause."""
    starts = [n for n, line in enumerate(lines) if line == _TRACEBACK]
    if not starts or any(line.startswith(("E  ", "Fatal Python error")) for line in lines):
        return []
    after = range(starts[-1] + 1, len(lines))
    end = next((n for n in after if not lines[n].startswith(" ")), None)
    if end is None or not _EXCEPTION.match(lines[end]):
        return []
    # A traceback that the program outlived is not why it failed.
    if len(lines) - end > 2 * _SHOWN and errors and errors[-1] > end:
        return []
    if _ECHO.search(lines[end]) and errors and errors[0] < end:
        return []
    place = max((n for n in range(starts[-1], end) if lines[n].startswith("  File ")), default=end)
    return [*lines[place:end][:2], *lines[end:][: _SHOWN - 2]]


def _joined(lines: list[str]) -> str:
    return "\n".join(line[:300] for line in lines)
