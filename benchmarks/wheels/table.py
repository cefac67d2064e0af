"""One line of the results."""

from typing import NamedTuple


class Row(NamedTuple):
    work: str
    target: str
    measured: str
    is_met: bool
