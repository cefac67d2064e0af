"""The target's own libraries and Python, for running what was built."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from crossdock.platforms import Platform
from crossdock.toolchains import conda, debian, pythons
from crossdock.toolchains.pythons import DEFAULT_PYTHON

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
    platform: Platform, python: str = DEFAULT_PYTHON, packages: Iterable[str] = ()
) -> TargetRoot:
    name, packages = f"python{python}", list(packages)
    if not (suite := pythons.debian_suite(platform, python)):
        prefix = pythons.from_conda(platform, python)
        libraries = target_root(platform, DEFAULT_PYTHON, packages).path
        return TargetRoot(libraries, python, prefix / "bin" / name, conda.version(prefix, "python"))
    what = " and ".join([f"Python {python}", *packages]) + f" for {platform.name}"
    path = debian.unpacked(what, platform.debian_arch, [*_RUNTIME, *packages], suite)
    return TargetRoot(path, python, path / "usr/bin" / name, debian.version(path, name))
