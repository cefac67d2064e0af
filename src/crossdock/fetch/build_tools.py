"""ccache and strace, from Debian."""

from pathlib import Path

from crossdock.fetch import debian


def command(name: str) -> list[str | Path]:
    root = debian.unpacked("ccache and strace", debian.host_arch(), ["ccache", "strace"])
    return [*debian.loader(root), root / "usr/bin" / name]
