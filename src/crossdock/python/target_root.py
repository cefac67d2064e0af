"""The target's own libraries and Python, for running what was built."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from crossdock.fetch import conda, debian
from crossdock.python import from_source, native, sources
from crossdock.python.spec import PythonSpec
from crossdock.support.errors import ToolError
from crossdock.systems import host_platform
from crossdock.systems.base import System

# With Python, these cover what manylinux lets a binary assume, graphics apart.
_RUNTIME = ("libstdc++6", "libatomic1")


@dataclass(frozen=True)
class TargetRoot:
    path: Path
    spec: PythonSpec
    python: Path
    release: str

    def versions(self) -> Mapping[str, str]:
        return {f"target python{self.spec}": self.release}


def target_root(
    system: System, python: PythonSpec | None = None, packages: Iterable[str] = ()
) -> TargetRoot:
    """On macOS and Windows it is the machine itself, by default with crossdock's own Python."""
    if not host_platform().can_build:
        python = python or sources.OWN
        system = system if system.runs_on(host_platform()) else host_platform()
        if not (found := native.interpreter(system, python)):
            raise ToolError(f"uv has no Python {python} for {system.name}; put one on PATH")
        return TargetRoot(found.path.parent, python, found.path, found.release)
    python = python or sources.default(system)
    if system.compiles_python:
        prefix = from_source.prefix(system.name, str(python))
        return replace(program_root(system, python), release=from_source.release(prefix))
    name, packages = f"python{python}", list(packages)
    if suite := sources.debian_suite(system, python):
        what = " and ".join([f"Python {python}", *packages]) + f" for {system.name}"
        path = debian.unpacked(what, system.arch.debian, [name, *_RUNTIME, *packages], suite)
        return TargetRoot(path, python, path / "usr/bin" / name, debian.version(path, name))
    prefix = sources.from_conda(system, python)
    path = target_root(system, None, packages).path if system.uses_debian else prefix
    program = next(filter(Path.exists, (prefix / "bin" / name, prefix / "python.exe")))
    return TargetRoot(path, python, program, conda.version(prefix, "python"))


def program_root(
    system: System, python: PythonSpec | None = None, packages: Iterable[str] = ()
) -> TargetRoot:
    """One for other programs than Python, which is not yet there if it has to be compiled."""
    if not system.compiles_python:
        return target_root(system, python, packages)
    python = python or sources.default(system)
    return TargetRoot(system.library_root(), python, from_source.program(system, python), "")
