"""Where each CPython comes from: the target's for headers and tests, the host's for building."""

import os
import re
import shutil
import sys
from pathlib import Path

from crossdock.fetch import conda, debian
from crossdock.python.spec import DEFAULT, PYTHONS, PythonSpec
from crossdock.support.errors import ToolError
from crossdock.systems import host_platform
from crossdock.systems.base import System

OWN = PythonSpec.named(f"3.{sys.version_info.minor}{'t' * ('t' in getattr(sys, 'abiflags', ''))}")


def available(system: System) -> list[PythonSpec]:
    """Those that a Linux machine can get for the system."""
    return [p for p in PYTHONS.values() if system.conda in p.conda or debian_suite(system, p)]


def default(system: System) -> PythonSpec:
    return PYTHONS[system.arch.python] if system.arch.python else DEFAULT


def debian_suite(system: System, python: PythonSpec) -> str | None:
    has_port = system.uses_debian and debian.has_port(python.debian, system.arch.debian)
    return python.debian if python.debian and has_port else None


def refusal(system: System, python: PythonSpec) -> str | None:
    if python in (known := available(system)):
        return None
    choices = " or ".join(map(str, known))
    return (
        f"neither Debian nor conda-forge has Python {python} for {system.name}; "
        f"set 'python' to {choices}"
    )


def from_conda(system: System, python: PythonSpec) -> Path:
    if reason := refusal(system, python):
        raise ToolError(reason)
    specs = [f"python {python.version}.*", f"python_abi {python.version}.* *_{python.abi}"]
    return conda.unpacked(f"Python {python} for {system.name}", system.conda, specs)


def headers(system: System, python: PythonSpec) -> Path:
    """The folder of the target's Python.h, with its own pyconfig.h."""
    name = f"python{python}"
    if not (suite := debian_suite(system, python)):
        return from_conda(system, python) / "include" / name

    def keep_headers(root: Path) -> None:
        (root / "usr/include" / name).rename(root / name)
        config = next(root.glob(f"usr/include/*/{name}/pyconfig.h")).read_text()
        # Debian has widened time_t on 32-bit Arm, and manylinux has not.
        size = f"define SIZEOF_TIME_T {system.arch.bits // 8}"
        (root / name / "pyconfig.h").write_text(re.sub(r"define SIZEOF_TIME_T \d", size, config))
        shutil.rmtree(root / "usr")

    what, packages = f"Python {python}'s headers for {system.name}", [f"lib{name}-dev"]
    root = debian.unpacked(what, system.arch.debian, packages, suite, keep_headers, "headers")
    return root / name


def host_interpreter(python: PythonSpec) -> Path:
    """A Python of this version that runs here: one that the machine has, else conda-forge's."""
    if python == OWN:
        return Path(sys.executable).resolve()
    pyenv = Path(os.environ.get("PYENV_ROOT") or Path.home() / ".pyenv")
    installed = sorted(pyenv.glob(f"versions/{python.version}.*[0-9]{python.threading}"))
    for prefix in (Path("/usr"), Path("/usr/local"), *installed):
        if (program := prefix / f"bin/python{python}").is_file():
            return program.resolve()
    return from_conda(host_platform(), python) / f"bin/python{python}"
