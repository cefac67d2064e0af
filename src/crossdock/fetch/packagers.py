"""Debian's dpkg-deb and rpmbuild. Only a row that asks for such a package fetches them."""

from pathlib import Path

from crossdock.fetch import debian


def root(package: str) -> Path:
    """That of `dpkg` or `rpm`, with all that it needs."""
    return debian.unpacked(package, debian.host_arch(), [package])


def command(package: str, program: str) -> list[str | Path]:
    return [*debian.loader(folder := root(package)), folder / "usr/bin" / program]


def rpm_environment() -> dict[str, str]:
    folder = root("rpm") / "usr/lib"
    return {"RPM_CONFIGDIR": str(folder / "rpm"), "MAGIC": str(folder / "file/magic.mgc")}
