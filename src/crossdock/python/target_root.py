"""The target's own libraries and Python, for running what was built."""

import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from crossdock.fetch import conda, debian
from crossdock.platforms import Platform, host_platform
from crossdock.python import sources as pythons

# With Python, these cover what manylinux lets a binary assume, graphics apart.
_RUNTIME = ("python3", "libstdc++6", "libatomic1")


@dataclass(frozen=True)
class TargetRoot:
    path: Path
    python_version: str
    python: Path
    python_release: str

    def versions(self) -> Mapping[str, str]:
        return {f"target python{self.python_version}": self.python_release}


def target_root(
    platform: Platform, python: str | None = None, packages: Iterable[str] = ()
) -> TargetRoot:
    """On macOS and Windows it is the machine itself, with the Python that runs crossdock."""
    if host_platform().family != "linux":
        release = sys.version.split()[0]
        return TargetRoot(Path(sys.prefix), pythons.own_version(), Path(sys.executable), release)
    python = python or platform.python
    if platform.family == "windows":
        prefix = pythons.from_conda(platform, python)
        return TargetRoot(prefix, python, prefix / "python.exe", conda.version(prefix, "python"))
    name, packages = f"python{python}", list(packages)
    if not (suite := pythons.debian_suite(platform, python)):
        prefix = pythons.from_conda(platform, python)
        libraries = target_root(platform, None, packages).path
        return TargetRoot(libraries, python, prefix / "bin" / name, conda.version(prefix, "python"))
    what = " and ".join([f"Python {python}", *packages]) + f" for {platform.name}"
    path = debian.unpacked(what, platform.debian_arch, [*_RUNTIME, *packages], suite)
    return TargetRoot(path, python, path / "usr/bin" / name, debian.version(path, name))
