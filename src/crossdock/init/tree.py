"""A project's files, as `init` searches them."""

import ast
import configparser
import re
import tomllib
import warnings
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from crossdock.support import files
from crossdock.support.errors import InputError

_GENERATED = ("build", "dist", "node_modules", "__pycache__", "target", "wheelhouse")
_ASIDE = re.compile(r"examples?|docs?|vendor.*|third.*|extern.*|deps|bench.*|tools|scripts")


def is_own(path: Path) -> bool:
    """False for vendored code, examples and the like."""
    return not any(map(_ASIDE.fullmatch, path.parts[:-1]))


@dataclass(frozen=True)
class Tree:
    root: Path

    @cached_property
    def paths(self) -> list[Path]:
        """Every file of the project's own, from the root."""
        found = []
        for folder, folders, names in self.root.walk():
            folders[:] = [
                name
                for name in folders
                if not (name.startswith(".") or (folder == self.root and name in _GENERATED))
                and not (folder / name / "pyvenv.cfg").exists()
            ]
            found += [(folder / name).relative_to(self.root) for name in names]
        return sorted(found)

    @cached_property
    def pyproject(self) -> dict[str, Any]:
        try:
            return tomllib.loads(self.text("pyproject.toml"))
        except tomllib.TOMLDecodeError as error:
            raise InputError(f"cannot read {self.root / 'pyproject.toml'}: {error}") from None

    def table(self, *keys: str) -> dict[str, Any]:
        """One of pyproject.toml's, or an empty one."""
        data: Any = self.pyproject
        for key in keys:
            data = data.get(key) if isinstance(data, dict) else None
        return data if isinstance(data, dict) else {}

    def ini(self, name: str, section: str, key: str) -> str:
        config = configparser.ConfigParser(interpolation=None, strict=False)
        with suppress(configparser.Error):
            config.read_string(self.text(name))
        return config.get(section, key, fallback="")

    def python(self, name: str | Path) -> ast.Module:
        """Empty if it cannot be parsed. Whatever runs it says why."""
        with suppress(SyntaxError, ValueError), warnings.catch_warnings(action="ignore"):
            return ast.parse(self.text(name))
        return ast.Module([], [])

    def has(self, name: str | Path) -> bool:
        return (self.root / name).exists()

    def text(self, *names: str | Path) -> str:
        """Of those that are there."""
        paths = (self.root / name for name in names)
        return "\n".join(files.lenient_text(path) for path in paths if path.is_file())
