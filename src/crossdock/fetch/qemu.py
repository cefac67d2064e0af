"""QEMU's user-mode emulators. Debian's are static, so they run from any folder."""

import shutil
from pathlib import Path

from crossdock.fetch import debian
from crossdock.hardware.architectures import ARCHES

_ARCHES = sorted({arch.qemu for arch in ARCHES.values()} | {"hexagon"})


def program(arch: str) -> Path:
    return _folder() / f"qemu-{arch}"


def version() -> str:
    return debian.version(_folder(), "qemu-user")


def _folder() -> Path:
    arch = debian.host_arch()
    return debian.unpacked("QEMU", arch, ["qemu-user"], finish=_keep_ours, variant=_ARCHES)


def _keep_ours(root: Path) -> None:
    """All the emulators together take 450 MB."""
    for arch in _ARCHES:
        (root / f"usr/bin/qemu-{arch}").rename(root / f"qemu-{arch}")
    shutil.rmtree(root / "usr")
