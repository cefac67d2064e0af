"""What a source folder says about itself."""

import re
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version

from crossdock.python.spec import PythonSpec
from crossdock.support.errors import InputError

_SCIKIT = re.compile("scikit.build.core")


@dataclass(frozen=True)
class Project:
    """The Python package in a source folder."""

    name: str  # as it is spelt in file names
    version: str | None  # None if the build works it out
    python_api: str  # scikit-build-core's wheel.py-api
    backend: str  # the package that builds it
    uses_scm: bool  # its version comes from git, through setuptools-scm
    requires_python: SpecifierSet
    is_pure: bool  # it says that its wheel holds no machine code

    @property
    def uses_scikit_build(self) -> bool:
        return self.backend == "scikit_build_core"

    @property
    def has_extensions(self) -> bool:
        """False for a wheel that any Python takes, as one that loads its code through ctypes."""
        return not self.python_api.startswith("py")

    def supports(self, python: str) -> bool:
        """Whether `requires-python` admits a version such as 3.13, as pip or its author means."""
        return any(f"{python}.{micro}" in self.requires_python for micro in (0, 99))

    def wheel_tag(self, python: PythonSpec) -> str:
        """The Python and ABI tags of the wheel that serves `python`."""
        if not self.has_extensions:
            return f"{self.python_api}-none"
        stable = re.match(r"cp3(\d+)\b", self.python_api)
        if stable and python.minor >= int(stable[1]) and not python.threading:
            return f"{stable[0]}-abi3"
        return f"cp3{python.minor}-{python.abi}"

    @classmethod
    def read(cls, folder: Path) -> Self:
        path = folder / "pyproject.toml"
        try:
            text = path.read_text(encoding="utf-8")
            if text.startswith("\ufeff"):
                raise ValueError("pip refuses its byte-order mark; save it as UTF-8 without one")
            data = tomllib.loads(text)
        except FileNotFoundError:
            raise InputError(f"{path} is missing; a wheel or an sdist needs it") from None
        except (OSError, ValueError) as error:
            raise InputError(f"cannot read {path}: {error}") from None
        if not (name := _text(data, "project", "name")):
            raise InputError(f"{path} has no name under [project]; add one")
        version = _text(data, "project", "version")
        backend = _text(data, "build-system", "build-backend")
        requires = data["build-system"].get("requires") if backend else ()
        # A back end in the project's own tree is as a rule a few lines around another.
        wraps_it = (
            backend and "backend-path" in data["build-system"] and _SCIKIT.search(str(requires))
        )
        uses_scm = bool(re.search("setuptools.scm|hatch.vcs", f"{requires} {data.get('tool')}"))
        return cls(
            name=canonicalize_name(name).replace("-", "_"),
            version=str(_version(version, path)) if version else None,
            python_api=_text(data, "tool", "scikit-build", "wheel", "py-api"),
            backend="scikit_build_core" if wraps_it else re.split("[.:]", backend)[0],
            uses_scm=uses_scm and not version,
            requires_python=_specifiers(_text(data, "project", "requires-python"), path),
            is_pure=_value(data, "tool", "scikit-build", "wheel", "platlib") is False,
        )


def sdist_version(folder: Path) -> str | None:
    """The version of an unpacked sdist."""
    path = folder / "PKG-INFO"
    text = path.read_text(encoding="utf-8", errors="replace") if path.is_file() else ""
    match = re.search(r"^Version: *(\S+)", text, re.MULTILINE)
    return str(_version(match[1], path)) if match else None


def read_version_file(path: Path) -> Version:
    try:
        return _version(path.read_text(encoding="utf-8-sig").strip(), path)
    except OSError, UnicodeError:
        raise InputError(f"cannot read {path}; write a version such as 0.1.0 in it") from None


def _version(text: str, path: Path) -> Version:
    try:
        return Version(text)
    except InvalidVersion:
        raise InputError(f"{path} gives {text[:40]!r}, not a version such as 0.1.0") from None


def _specifiers(text: str, path: Path) -> SpecifierSet:
    try:
        return SpecifierSet(text)
    except InvalidSpecifier:
        raise InputError(
            f"{path} has requires-python {text[:40]!r}; write one such as >=3.10"
        ) from None


def _text(data: Any, *path: str) -> str:
    return value if isinstance(value := _value(data, *path), str) else ""


def _value(data: Any, *path: str) -> Any:
    for key in path:
        data = data.get(key) if isinstance(data, dict) else None
    return data
