"""The devices that a visitor can choose from, each named like `Linux/arm64`."""

from dataclasses import dataclass, field

from crossdock.manifest import Manifest
from crossdock.systems import PLATFORMS


@dataclass(frozen=True)
class Choice:
    how_to_tell: str
    processors: dict[str, str] = field(default_factory=dict)  # what to call each device


def suited_by(platform: str) -> list[str]:
    """Its own device first, and then those that also run its files."""
    system = PLATFORMS.get(platform)
    if not system or system.is_portable:
        return []
    systems = (system, *(PLATFORMS[name] for name in system.hosts))
    return list(dict.fromkeys(f"{s.wording.name}/{s.arch.name}" for s in systems))


def choices(manifest: Manifest) -> dict[str, Choice]:
    """For each operating system, the devices that the release has a file for."""
    found: dict[str, Choice] = {}
    for target in manifest.targets.values():
        for device in suited_by(target.platform) if target.status == "built" else ():
            system = PLATFORMS[target.platform]
            wording, arch = system.wording, device.partition("/")[2]
            choice = found.setdefault(wording.name, Choice(wording.how_to_tell))
            choice.processors[device] = wording.processors.get(arch, system.processor)
    return found
