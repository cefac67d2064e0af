"""Where each CPython comes from: the target's for tests, and the host's for building."""

import os
import sys
from pathlib import Path

from crossdock.fetch import conda, debian
from crossdock.python.spec import DEFAULT, PYTHONS, PythonSpec
from crossdock.support.errors import ToolError
from crossdock.systems import host_platform
from crossdock.systems.base import System

OWN = PythonSpec.named(f"3.{sys.version_info.minor}{'t' * ('t' in getattr(sys, 'abiflags', ''))}")


def available(system: System) -> list[PythonSpec]:
    """The interpreters that a Linux machine can get for the system. A build needs none."""
    return [p for p in PYTHONS.values() if system.conda in p.conda or debian_suite(system, p)]


def default(system: System) -> PythonSpec:
    return PYTHONS[system.arch.python] if system.arch.python else DEFAULT


def debian_suite(system: System, python: PythonSpec) -> str | None:
    has_port = system.uses_debian and debian.has_port(python.debian, system.arch.debian)
    return python.debian if python.debian and has_port else None


def absence(system: System, python: PythonSpec) -> str | None:
    """Why there is no such interpreter to test in."""
    if python in available(system):
        return None
    return f"neither Debian nor conda-forge has Python {python} for {system.name}"


def from_conda(system: System, python: PythonSpec) -> Path:
    if reason := absence(system, python):
        raise ToolError(reason)
    specs = [f"python {python.version}.*", f"python_abi {python.version}.* *_{python.abi}"]
    return conda.unpacked(f"Python {python} for {system.name}", system.conda, specs)


def host_interpreter(python: PythonSpec) -> Path:
    """A Python of this version that runs here: one that the machine has, else conda-forge's."""
    if python == OWN:
        return Path(sys.executable).resolve()
    pyenv = Path(os.environ.get("PYENV_ROOT") or Path.home() / ".pyenv")
    installed = sorted(pyenv.glob(f"versions/{python.version}.*[0-9]{python.threading}"))
    for prefix in (Path("/usr"), Path("/usr/local"), *installed):
        if (program := prefix / f"bin/python{python}").is_file():
            return program.resolve()
    if python.threading and absence(host_platform(), python):
        return host_interpreter(python.with_gil)  # it poses as free-threaded
    return from_conda(host_platform(), python) / f"bin/python{python}"
