"""Where each CPython comes from: the target's for tests, and the host's for building."""

import os
import sys
from pathlib import Path

from crossdock.fetch import conda, debian
from crossdock.python import source_code
from crossdock.python.spec import DEFAULT, PYTHONS, PythonSpec
from crossdock.support.errors import ToolError
from crossdock.systems import host_platform
from crossdock.systems.base import System

OWN = PythonSpec.named(f"3.{sys.version_info.minor}{'t' * ('t' in getattr(sys, 'abiflags', ''))}")


def available(system: System) -> list[PythonSpec]:
    """The interpreters that a Linux machine can get for the system. A build needs none."""
    return [python for python in PYTHONS.values() if not absence(system, python)]


def is_packaged(system: System, python: PythonSpec) -> bool:
    """Whether there is an interpreter to fetch, so that using one costs no compile."""
    return bool(system.conda in python.conda or debian_suite(system, python))


def is_certain(system: System, python: PythonSpec) -> bool:
    """Whether every machine would agree on its `absence`, which may rest on a mirror's state."""
    return not (system.compiles_python and python.source == debian.TESTING)


def default(system: System) -> PythonSpec:
    has_own = system.arch.python and not system.compiles_python
    return PYTHONS[system.arch.python] if has_own else DEFAULT


def debian_suite(system: System, python: PythonSpec) -> str | None:
    # Testing moves, so conda-forge's is preferred to it.
    if python.debian == debian.TESTING and system.conda in python.conda:
        return None
    is_incomplete = python.debian == debian.STABLE and system.arch.python
    suite = debian.TESTING if is_incomplete else python.debian
    has_port = system.uses_debian and suite and debian.has_port(suite, system.arch.debian)
    return suite if has_port else None


def absence(system: System, python: PythonSpec) -> str | None:
    """Why there is no such interpreter to test in."""
    if python.is_pypy:
        return f"crossdock has no PyPy for {system.name}"
    if system.compiles_python:
        return source_code.absence(python, system.name)
    if is_packaged(system, python):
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
