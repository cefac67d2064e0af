"""How a system is described to someone who is choosing a file to download."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Wording:
    name: str = ""
    floor: str = ""  # the oldest system, with {} for its version
    versions: Mapping[str, str] = frozendict()  # where users know a floor by another number
    processors: Mapping[str, str] = frozendict()  # by architecture; else the system's own word
    how_to_tell: str = ""  # where a user finds which processor they have
    pip: str = ""  # the first that knows its wheels' tags
    later_pips: Mapping[str, str] = frozendict()  # by architecture

    def oldest(self, floor: str) -> str:
        return self.floor.format(self.versions.get(floor, floor))
