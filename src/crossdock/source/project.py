"""What a source folder says about itself."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version

from crossdock.python.spec import PythonSpec
from crossdock.source import cargo_files, setup_files
from crossdock.support import files
from crossdock.support.errors import InputError

# Each by the name that it is imported by, with that of its package.
_BACKENDS = {
    "scikit_build_core": "scikit.build.core",
    "mesonpy": "meson.python",
    "maturin": "maturin",
    "setuptools": "setuptools",
}
_SETTINGS = ("pyproject.toml", "setup.py", "setup.cfg")
_STABLE_ABI = re.compile(r"""(?:py.limited.api["'\]]*\s*[:=]\s*["']?cp3|abi3-py3)(\d+)""")
_OWN_TAGS = re.compile("limited.api|abi3|get_tag|cffi_modules", re.IGNORECASE)


@dataclass(frozen=True)
class Project:
    """The Python package in a source folder."""

    name: str  # as it is spelt in file names; empty if only setup.py can work it out
    version: str | None  # None if the build works it out
    python_api: str  # scikit-build-core's wheel.py-api
    backend: str  # the package that builds it
    has_known_tags: bool  # False where only a build shows which Pythons its wheel serves
    uses_scm: bool  # its version comes from git, through setuptools-scm
    requires_python: SpecifierSet
    is_pure: bool  # it says that its wheel holds no machine code
    needs_rust: bool = False  # its back end or a plugin runs cargo
    cargo_manifests: tuple[str, ...] = ()  # from its folder

    @property
    def uses_scikit_build(self) -> bool:
        return self.backend == "scikit_build_core"

    @property
    def knows_cross_compiling(self) -> bool:
        """Its build system asks the compiler about the target, and tells it from this machine."""
        return self.backend in ("scikit_build_core", "mesonpy", "maturin")

    @property
    def has_extensions(self) -> bool:
        """False for a wheel that any Python takes, as one that loads its code through ctypes."""
        return not self.python_api.startswith("py")

    def given(self, config_settings: Mapping[str, str | Sequence[str]]) -> Self:
        """As it builds with a row's settings, which may ask for the stable ABI."""
        asked = re.search(
            r"py-(?:limited-)?api\W+((?:cp|py)3\d*(?:\.cp3\d+t)?)", str(dict(config_settings))
        )
        return replace(self, python_api=asked[1]) if asked else self

    def supports(self, python: str) -> bool:
        """Whether `requires-python` admits a version such as 3.13, as pip or its author means."""
        return any(f"{python}.{micro}" in self.requires_python for micro in (0, 99))

    def wheel_tag(self, python: PythonSpec) -> str:
        """The Python and ABI tags of the wheel that serves `python`."""
        if not self.has_extensions:
            return f"{self.python_api}-none"
        if python.is_pypy:
            return f"{python.tag}-{python.abi}"
        both = re.search(r"cp3(\d+)t$", self.python_api)
        if both and python.minor >= int(both[1]):
            return f"cp3{both[1]}-abi3.abi3t"
        stable = re.match(r"cp3(\d+)\b", self.python_api)
        if stable and python.minor >= int(stable[1]) and not python.threading:
            return f"{stable[0]}-abi3"
        return f"cp3{python.minor}-{python.abi}"

    @classmethod
    def read(cls, folder: Path) -> Self:
        path, data = folder / "pyproject.toml", _pyproject(folder)
        stated = setup_files.stated(folder)
        version, requires = (
            _text(data, "project", "version"),
            _value(data, "build-system", "requires"),
        )
        backend = re.split("[.:]", _text(data, "build-system", "build-backend"))[0] or "setuptools"
        # A back end in the project's own tree is as a rule a few lines around another.
        if _value(data, "build-system", "backend-path"):
            wrapped = (
                name for name, pattern in _BACKENDS.items() if re.search(pattern, str(requires))
            )
            backend = next(wrapped, backend)
        name = _text(data, "project", "name") or _text(data, "tool", "poetry", "name")
        manifests = cargo_files.manifests(folder, _text(data, "tool", "maturin", "manifest-path"))
        crate = "".join(files.lenient_text(folder / manifest) for manifest in manifests[:1])
        name = name or (cargo_files.name(crate) if backend == "maturin" else "")
        if not (name := name or stated.get("name", "")) and backend != "setuptools":
            raise InputError(f"{path} has no name under [project]; add one")
        texts = {n: files.lenient_text(p) for n in _SETTINGS if (p := folder / n).is_file()}
        texts = {name: re.sub(r"(^|\s)#.*", "", text) for name, text in texts.items()}
        settings = "\n".join(texts.values())
        if _STABLE_ABI.search(texts.get("setup.py", "")):
            texts["setup.py"] = setup_files.by_default(folder / "setup.py")
        own_api = _text(data, "tool", "scikit-build", "wheel", "py-api")
        if backend == "maturin":
            settings += crate
            texts["crate"] = crate
            own_api = cargo_files.maturin_api(crate, _text(data, "tool", "maturin", "bindings"))
        stable = (
            _STABLE_ABI.search("\n".join(texts.values()))
            if backend != "scikit_build_core"
            else None
        )
        python = _text(data, "project", "requires-python") or stated.get("python_requires", "")
        return cls(
            name=canonicalize_name(name).replace("-", "_"),
            version=str(_version(version, path)) if version else None,
            python_api=f"cp3{stable[1]}" if stable else own_api,
            backend=backend,
            has_known_tags=backend == "scikit_build_core"
            or (backend in ("setuptools", "mesonpy") and not _OWN_TAGS.search(settings)),
            uses_scm=bool(re.search("setuptools.scm|hatch.vcs", settings)) and not version,
            requires_python=_specifiers(python, path),
            is_pure=_value(data, "tool", "scikit-build", "wheel", "platlib") is False,
            needs_rust=backend == "maturin" or bool(re.search("setuptools.rust", str(requires))),
            cargo_manifests=manifests,
        )


def _pyproject(folder: Path) -> dict[str, Any]:
    path = folder / "pyproject.toml"
    try:
        text = path.read_text(encoding="utf-8")
        if text.startswith("\ufeff"):
            raise ValueError("pip refuses its byte-order mark; save it as UTF-8 without one")
        return tomllib.loads(text)
    except FileNotFoundError:
        if (folder / "setup.py").is_file() or (folder / "setup.cfg").is_file():
            return {}
        raise InputError(f"{path} is missing; a wheel or an sdist needs it or setup.py") from None
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read {path}: {error}") from None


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
