"""Every failure that a user can act on. A message names the cause and what to do next."""

from collections import defaultdict
from collections.abc import Iterable, Sequence


class CrossdockError(Exception):
    """A failed build, check or upload."""

    exit_code = 1


class InputError(CrossdockError):
    """Bad input: the matrix, an option or the state of the checkout."""

    exit_code = 2


class CommandError(CrossdockError):
    """A program that crossdock started failed."""

    def __init__(self, message: str, output: str = "", returncode: int = 0) -> None:
        super().__init__(message)
        self.output, self.returncode = output, returncode


class ToolError(CrossdockError):
    """A tool is missing and could not be provisioned."""


class UnknownPackageError(ToolError):
    """Debian has no package of that name."""


class AuditError(CrossdockError):
    """An artifact is not what its name and its row claim."""


def listing(heading: str, items: Sequence[str], most: int = 20) -> str:
    """A message about several things at once."""
    rest = [f"and {len(items) - most} more"] if len(items) > most else []
    return "\n  ".join([f"{heading}:", *items[:most], *rest])


def condensed(problems: Iterable[str], most: int = 3) -> list[str]:
    """Each problem starts with a file's name. What is wrong with many files is said once."""
    names = defaultdict(list)
    for problem in problems:
        name, _, wrong = problem.partition(" ")
        names[wrong].append(name)
    lines = []
    for wrong, same in names.items():
        more = f" (the same goes for {len(same) - 1} more files)" * (len(same) > most)
        lines += [f"{name} {wrong}{more}" for name in (same[:1] if more else same)]
    return lines
