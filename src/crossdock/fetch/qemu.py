"""QEMU's user-mode emulators. Debian's are static, so they run from any folder."""

from pathlib import Path

from crossdock.fetch import debian
from crossdock.hardware.architectures import ARCHES
from crossdock.support.cache import store
from crossdock.support.cache.keys import short_digest

_ARCHES = sorted({arch.qemu for arch in ARCHES.values()} | {"hexagon"})


def program(arch: str) -> Path:
    return _folder() / f"usr/bin/qemu-{arch}"


def version() -> str:
    return debian.version(_folder(), "qemu-user")


def _folder() -> Path:
    def fill(root: Path) -> None:
        # All the emulators together take 450 MB.
        ours = [f"usr/bin/qemu-{arch}" for arch in _ARCHES]
        debian.extract_alone("QEMU", debian.host_arch(), ["qemu-user"], root, only=ours)

    return store.provide(f"qemu-{debian.STABLE}-{short_digest(_ARCHES)}", "QEMU", fill)
