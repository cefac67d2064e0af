"""The commands that install a release's programs, with the words that introduce each."""

from dataclasses import dataclass

from crossdock.manifest import Manifest
from crossdock.render.installers.commands import InstallCommand, install_commands
from crossdock.render.phrases import series
from crossdock.systems import PLATFORMS

_TOOLS = {"powershell": ", in PowerShell", "scoop": ", with Scoop"}


@dataclass(frozen=True)
class OneLiner:
    command: InstallCommand
    systems: list[str]

    @property
    def where(self) -> str:
        return series(self.systems) + _TOOLS.get(self.command.installer, "")

    @property
    def shell(self) -> str:
        return "sh" if self.command.installer == "sh" else "powershell"


def one_liners(manifest: Manifest, base_url: str) -> list[OneLiner]:
    """With an empty `base_url`, they are for files that were downloaded."""
    return [
        OneLiner(command, list(dict.fromkeys(PLATFORMS[p].wording.name for p in command.platforms)))
        for command in install_commands(manifest, base_url)
    ]
