"""The archives that an installer chooses from."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import PurePosixPath

from crossdock.hardware.features import FEATURES
from crossdock.manifest import Asset, Contents, Manifest, TargetResult
from crossdock.systems import PLATFORMS
from crossdock.systems.base import System


@dataclass(frozen=True)
class Variant:
    """A row whose archive has programs."""

    id: str
    label: str
    system: System
    floor: str  # the oldest version of the C library, or else of the system; empty for any
    archive: Asset
    contents: Contents
    companions: tuple[Asset, ...]

    @property
    def files(self) -> tuple[Asset, ...]:
        """In the order of unpacking."""
        return (self.archive, *self.companions)

    @property
    def programs(self) -> tuple[PurePosixPath, ...]:
        return tuple(map(PurePosixPath, self.contents.commands))

    @property
    def arches(self) -> list[str]:
        return [arch.name for arch in self.system.arches]

    @property
    def libc(self) -> str:
        return "" if self.contents.is_static else self.system.libc

    @property
    def cpu_features(self) -> tuple[str, ...]:
        baseline = self.archive.baseline
        # One that a later crossdock has added becomes a feature that no machine has.
        return FEATURES.get(baseline, (baseline,)) if baseline else ()

    @property
    def is_specialised(self) -> bool:
        """It is for a driver or an SDK, which nobody should get without asking."""
        return bool(self.companions or self.archive.external_libraries)


def variants(manifest: Manifest, installer: str | None = None) -> list[Variant]:
    """Those that `installer`, or any, can install. A machine takes the first that it can run."""
    offered = (_variant(name, target) for name, target in manifest.targets.items())
    found = [v for v in offered if v and installer in (None, *v.system.installers)]
    return sorted(found, key=lambda v: (v.is_specialised, -len(v.cpu_features), not v.libc))


def _variant(name: str, target: TargetResult) -> Variant | None:
    system = PLATFORMS.get(target.platform)
    archives = [asset for asset in target.files if asset.kind == "archive"]
    main = next((asset for asset in archives if not asset.label), None)
    if not (system and system.installers and target.status == "built"):
        return None
    if not (main and main.contents and main.contents.commands):
        return None
    floor = target.floor if system.floor_setting and not main.contents.is_static else None
    companions = tuple(asset for asset in archives if asset.label)
    return Variant(name, target.label, system, floor or "", main, main.contents, companions)


def one_for_each_machine(offered: Iterable[Variant]) -> dict[tuple[str, str], Variant]:
    """By family and architecture, for a package manager that cannot look at the CPU."""
    chosen: dict[tuple[str, str], Variant] = {}
    for variant in sorted(offered, key=lambda v: (v.is_specialised, len(v.cpu_features))):
        for arch in variant.arches:
            chosen.setdefault((variant.system.family, arch), variant)
    return chosen


def version(manifest: Manifest) -> str:
    """42 for b42, and 1.2.3 for v1.2.3."""
    return manifest.tag if manifest.tag_kind == "branch" else manifest.tag[1:]


def top_folder(manifest: Manifest) -> str:
    """That of each tarball."""
    return f"{manifest.name}-{manifest.tag}"


def homepage(manifest: Manifest) -> str | None:
    own = next((link.url for link in manifest.links if not link.document), None)
    return own or (manifest.download_url or "").partition("/releases/download/")[0] or None
