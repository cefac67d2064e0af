"""Where a file's commands run. The checks and `crossdock shell` open the same ones."""

from collections.abc import Mapping
from pathlib import Path
from typing import Protocol

from crossdock.check.trial import Trial
from crossdock.formats.binary import Binary
from crossdock.python.target_root import TargetRoot
from crossdock.support import process


class Place(Protocol):
    """An installed wheel or an unpacked archive."""

    @property
    def root(self) -> TargetRoot: ...

    @property
    def binaries(self) -> Mapping[str, Binary]: ...

    @property
    def scratch(self) -> Path: ...

    def enter(self, trial: Trial) -> Path:
        """Make it ready for the trial's CPU, and give the folder that commands start in."""

    def start(self, word: str, trial: Trial) -> process.Command:
        """What stands for the first word of a command."""
