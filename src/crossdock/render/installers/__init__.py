"""A release's installers, each made from the manifest alone."""

from collections.abc import Callable, Collection
from pathlib import Path

from crossdock.manifest import Asset, Manifest
from crossdock.render.installers import homebrew, scoop, scripts
from crossdock.render.installers.variants import variants
from crossdock.systems.base import System


def render(manifest: Manifest) -> dict[str, str]:
    """The text of each, by its file name."""
    due = _due(manifest.name, [variant.system for variant in variants(manifest)])
    return {name: text(manifest) for name, text in due.items()}


def forecast(name: str, systems: Collection[System]) -> list[str]:
    """Their file names, if a release has programs for these systems."""
    return list(_due(name, [system for system in systems if system.installers]))


def write_installers(folder: Path, manifest: Manifest, download_url: str | None) -> Manifest:
    """Gives the manifest that lists them."""
    manifest = manifest.model_copy(update={"download_url": download_url})
    assets = []
    for name, text in render(manifest).items():
        (folder / name).write_bytes(text.encode())  # with the same line ends on every host
        assets.append(Asset.describe(folder / name, "installer"))
    return manifest.model_copy(update={"installers": tuple(assets)})


def _due(name: str, systems: Collection[System]) -> dict[str, Callable[[Manifest], str]]:
    due: dict[str, Callable[[Manifest], str]] = {}
    # Both scripts, so that one address always either installs or says why it cannot.
    due |= {scripts.SH: scripts.sh, scripts.POWERSHELL: scripts.powershell} if systems else {}
    if homebrew.class_name(name) and any(map(homebrew.serves, systems)):
        due[f"{name}.rb"] = homebrew.formula
    if any("scoop" in system.installers for system in systems):
        due[scoop.file_name(name)] = scoop.app_manifest
    return due
