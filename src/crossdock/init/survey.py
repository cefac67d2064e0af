"""What kind of project a folder holds."""

import re
from dataclasses import dataclass
from pathlib import Path

from crossdock.init import cmake_code
from crossdock.init.tree import Tree
from crossdock.source.project import Project
from crossdock.support.errors import InputError

_PURE_BACKEND = re.compile(r"^\s*build-backend *= *.(poetry|flit|uv_build)", re.MULTILINE)
_COMPILED = (".c", ".cc", ".cpp", ".cxx", ".pyx", ".rs", ".f", ".f90", ".zig", ".go")
_COMPILES = re.compile(
    r"mypyc|cython|cffi|ext.modules|cibuildwheel|scikit.build|meson|maturin|hooks", re.IGNORECASE
)


@dataclass(frozen=True)
class Survey:
    name: str
    tree: Tree
    python: Project | None = None
    has_ctest: bool = False

    @property
    def is_pure(self) -> bool:
        if not self.python or self.python.is_pure:
            return bool(self.python)
        compiles = _COMPILES.search(self.tree.text("pyproject.toml", "setup.py", "setup.cfg"))
        return not (compiles or any(path.suffix.lower() in _COMPILED for path in self.tree.paths))


def survey(root: Path) -> Survey:
    tree = Tree(root)
    text = tree.text("pyproject.toml")
    is_native = tree.has("CMakeLists.txt") or tree.has("meson.build")
    has_table = re.search(r"^\s*\[ *(project|build-system|tool\.poetry) *\]", text, re.MULTILINE)
    is_package = has_table or tree.has("setup.py") or "[metadata]" in tree.text("setup.cfg")
    if is_package and not (is_native and _PURE_BACKEND.search(text)):
        project = Project.read(root)
        return Survey(_name(project.name.replace("_", "-"), root), tree, project)
    if not is_native:
        raise InputError(f"{root} has no pyproject.toml, setup.py, CMakeLists.txt or meson.build")
    code = cmake_code.commands(root / "CMakeLists.txt")
    names = [c.words[0] for c in code if c.name == "project" and c.words]
    names += re.findall(r"^project\(\s*'([^']*)'", tree.text("meson.build"), re.MULTILINE)
    # A test behind an option may be off, and CTest with no tests fails the row.
    enabled = any(c.name == "enable_testing" or c.words == ("CTest",) for c in code)
    has_ctest = enabled and any(c.name == "add_test" and c.is_plain for c in code)
    return Survey(_name(names[0] if names else "", root), tree, has_ctest=has_ctest)


def _name(stated: str, root: Path) -> str:
    if re.fullmatch(r"[A-Za-z0-9][\w.-]*", stated, re.ASCII):
        return stated
    return re.sub(r"[^A-Za-z0-9]+", "-", root.name).strip("-") or "project"
