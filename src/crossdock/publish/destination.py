"""What every place that a release can go has in common."""

from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from crossdock.manifest import Manifest


@dataclass(frozen=True)
class Release:
    """A release that passed the checks of `preflight`."""

    root: Path
    folder: Path
    manifest: Manifest
    commit: str


class Delivery(Protocol):
    """One release on its way to one destination."""

    def describe(self) -> list[str]:
        """What is still to be done, one line each."""

    def stage(self) -> None:
        """Do everything that nobody else can see yet."""

    def publish(self) -> str:
        """Make it public, and say where it is."""


class Destination(Protocol):
    def prepare(self, release: Release) -> Delivery:
        """Check all that can be checked, and write nothing."""
