"""What a person sees in the terminal. Users' text is never read as markup."""

import os
import sys

from rich.console import Console


def terminal(stderr: bool = False) -> Console:
    """A console that wraps nothing when it writes to a file or a CI log."""
    width = None if (sys.stderr if stderr else sys.stdout).isatty() else 1000
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False, width=width)


def is_live(console: Console) -> bool:
    return console.is_terminal and not console.is_dumb_terminal and not os.environ.get("CI")
