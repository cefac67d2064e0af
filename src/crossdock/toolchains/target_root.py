"""The target's own libraries and Python, for running what was built."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from crossdock.errors import ToolError
from crossdock.platforms import Platform
from crossdock.toolchains import debian

DEFAULT_PYTHON = "3.13"
_SUITES = {"3.13": debian.STABLE, "3.11": "bookworm"}
_PORTED_LATER = {("bookworm", "riscv64")}
# With Python, these cover what manylinux lets a binary assume, graphics apart.
_RUNTIME = ("python3", "libstdc++6", "libatomic1")


@dataclass(frozen=True)
class TargetRoot:
    path: Path
    python_version: str

    @property
    def python(self) -> Path:
        return self.path / f"usr/bin/python{self.python_version}"

    def versions(self) -> dict[str, str]:
        python = f"python{self.python_version}"
        return {f"target {python}": debian.version(self.path, python)}


def python_versions(platform: Platform) -> list[str]:
    arch = platform.debian_arch
    return [version for version, suite in _SUITES.items() if (suite, arch) not in _PORTED_LATER]


def target_root(
    platform: Platform, python: str = DEFAULT_PYTHON, packages: Iterable[str] = ()
) -> TargetRoot:
    if python not in (versions := python_versions(platform)):
        raise ToolError(f"no Python {python} for {platform.name}; use {' or '.join(versions)}")
    what = f"Python {python} for {platform.name}"
    path = debian.unpacked(what, platform.debian_arch, [*_RUNTIME, *packages], _SUITES[python])
    return TargetRoot(path, python)
