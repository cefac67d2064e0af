"""QEMU's user-mode emulators. Debian's are static, so they run from any folder."""

import shutil
from pathlib import Path

from crossdock.fetch import debian
from crossdock.platforms import PLATFORMS, host_platform

_ARCHES = sorted({platform.arch for platform in PLATFORMS.values() if platform.arch} | {"hexagon"})


def program(arch: str) -> Path:
    return _folder() / f"qemu-{arch}"


def version() -> str:
    return debian.version(_folder(), "qemu-user")


def _folder() -> Path:
    arch = host_platform().debian_arch
    return debian.unpacked("QEMU", arch, ["qemu-user"], finish=_keep_ours, variant=_ARCHES)


def _keep_ours(root: Path) -> None:
    """All the emulators together take 450 MB."""
    for arch in _ARCHES:
        (root / f"usr/bin/qemu-{arch}").rename(root / f"qemu-{arch}")
    shutil.rmtree(root / "usr")
