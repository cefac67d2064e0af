"""Programs that come inside crossdock's own dependencies. PATH is never searched for them."""

import importlib.metadata
import importlib.util
from functools import cache
from pathlib import Path

from crossdock.support.errors import ToolError


def zig() -> Path:
    # The binary itself: `python -m ziglang` would start Python for every compile.
    return _package("ziglang") / "zig"


def cmake() -> Path:
    return _package("cmake") / "data/bin/cmake"


def ninja() -> Path:
    return _script("ninja")


def patchelf() -> Path:
    return _script("patchelf")


def uv() -> Path:
    return _script("uv")


def versions(*packages: str) -> dict[str, str]:
    return {name: _version(name) for name in packages}


_version = cache(importlib.metadata.version)


def _package(name: str) -> Path:
    spec = importlib.util.find_spec(name)
    if not spec or not spec.origin:
        raise ToolError(f"the Python package {name} is missing; reinstall crossdock")
    return Path(spec.origin).parent


@cache
def _script(name: str) -> Path:
    try:
        installed = importlib.metadata.files(name) or []
    except importlib.metadata.PackageNotFoundError:
        raise ToolError(f"the Python package {name} is missing; reinstall crossdock") from None
    scripts = (file for file in installed if file.parent.name in ("bin", "Scripts"))
    return next(Path(file.locate()).resolve() for file in scripts if file.stem == name)
