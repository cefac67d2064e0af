"""Every failure that a user can act on. A message names the cause and what to do next."""

from collections.abc import Sequence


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


class AuditError(CrossdockError):
    """An artifact is not what its name and its row claim."""


def listing(heading: str, items: Sequence[str], most: int = 20) -> str:
    """A message about several things at once."""
    rest = [f"and {len(items) - most} more"] if len(items) > most else []
    return "\n  ".join([f"{heading}:", *items[:most], *rest])
