"""Where each CPython comes from: the target's for headers and tests, the host's for building."""

import os
import shutil
import sys
from pathlib import Path

from crossdock.fetch import conda, debian
from crossdock.platforms import Platform, host_platform
from crossdock.support.errors import ToolError

DEFAULT_PYTHON = "3.13"
_DEBIAN_SUITES = {"3.13": debian.STABLE, "3.11": debian.OLDSTABLE}
_CONDA_VERSIONS = ("3.10", "3.11", "3.12", "3.13", "3.14")
_CONDA_SUBDIRS = {"linux-x64": "linux-64", "linux-arm64": "linux-aarch64", "windows-x64": "win-64"}


def available(platform: Platform) -> list[str]:
    from_conda = _CONDA_VERSIONS if platform.name in _CONDA_SUBDIRS else ()
    from_debian = [version for version in _DEBIAN_SUITES if debian_suite(platform, version)]
    return sorted({*from_conda, *from_debian})


def debian_suite(platform: Platform, version: str) -> str | None:
    suite = _DEBIAN_SUITES.get(version)
    return suite if suite and debian.has_port(suite, platform.debian_arch) else None


def from_conda(platform: Platform, version: str) -> Path:
    if version not in available(platform):
        raise ToolError(
            f"neither Debian nor conda-forge has Python {version} for {platform.name}; "
            f"set 'python' to {' or '.join(available(platform))}, or use 'builder: cibuildwheel'"
        )
    specs = [f"python {version}.*", f"python_abi {version}.* *_cp{version.replace('.', '')}"]
    return conda.unpacked(
        f"Python {version} for {platform.name}", _CONDA_SUBDIRS[platform.name], specs
    )


def headers(platform: Platform, version: str) -> Path:
    """The folder of the target's Python.h, with its own pyconfig.h."""
    if not (suite := debian_suite(platform, version)):
        return from_conda(platform, version) / f"include/python{version}"

    def keep_headers(root: Path) -> None:
        (root / f"usr/include/python{version}").rename(root / f"python{version}")
        config = next(root.glob(f"usr/include/*/python{version}/pyconfig.h"))
        config.replace(root / f"python{version}/pyconfig.h")
        shutil.rmtree(root / "usr")

    what, package = f"Python {version}'s headers for {platform.name}", f"libpython{version}-dev"
    root = debian.unpacked(what, platform.debian_arch, [package], suite, keep_headers, "headers")
    return root / f"python{version}"


def own_version() -> str:
    return f"{sys.version_info.major}.{sys.version_info.minor}"


def host_interpreter(version: str) -> Path:
    """A Python of this version that runs here: one that the machine has, else conda-forge's."""
    if version == own_version():
        return Path(sys.executable).resolve()
    pyenv = Path(os.environ.get("PYENV_ROOT") or Path.home() / ".pyenv")
    for prefix in (
        Path("/usr"),
        Path("/usr/local"),
        *sorted(pyenv.glob(f"versions/{version}.*[0-9]")),
    ):
        if (python := prefix / f"bin/python{version}").is_file():
            return python.resolve()
    return from_conda(host_platform(), version) / f"bin/python{version}"
