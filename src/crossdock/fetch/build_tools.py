"""ccache, strace and binutils, from Debian."""

from pathlib import Path

from crossdock.fetch import debian


def command(name: str) -> list[str | Path]:
    packages = ["ccache", "strace", "binutils-multiarch"]
    root = debian.unpacked("ccache, strace and binutils", debian.host_arch(), packages)
    return [*debian.loader(root), root / "usr/bin" / name]
