"""Where a project keeps its crates, and what their manifests state outright."""

import re
import tomllib
from pathlib import Path

from crossdock.support import files

_NAMED = re.compile(r"""["']([\w./-]*Cargo\.toml)["']""")
# Where setuptools-rust and maturin look, and where a path that setup.py works out tends to lead.
_USUAL = ("Cargo.toml", "rust/Cargo.toml", "src/Cargo.toml", "src/*/Cargo.toml")


def manifests(folder: Path, stated: str) -> tuple[str, ...]:
    """Those that a build of `folder` gives to cargo. `stated` is maturin's setting."""
    settings = (folder / name for name in ("pyproject.toml", "setup.py"))
    named = _NAMED.findall("".join(map(files.lenient_text, filter(Path.is_file, settings))))
    usual = (sorted(str(path.relative_to(folder)) for path in folder.glob(g)) for g in _USUAL)
    for choice in ([stated], named, *usual):
        if found := [name for name in choice if (folder / name).is_file()]:
            return tuple(dict.fromkeys(found))
    return ()


def name(manifest: str) -> str:
    try:
        return str(tomllib.loads(manifest)["package"]["name"])
    except ValueError, LookupError, TypeError:  # cargo says what is wrong with it
        return ""


def maturin_api(manifest: str, bindings: str) -> str:
    """`py3` for a program, or a library behind cffi or UniFFI, which serves every Python."""
    may_use_python = "pyo3" in manifest + bindings or (not bindings and "cdylib" in manifest)
    return "" if may_use_python else "py3"
