"""What a first matrix can take from the project."""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from crossdock.fetch.known_packages import OPENMP, package_of
from crossdock.init import cmake_code
from crossdock.init.cibuildwheel_table import Table, Tests, suits_a_row
from crossdock.init.cmake_code import Command
from crossdock.source.project import Project
from crossdock.support import files
from crossdock.support.errors import InputError

_PURE_BACKEND = re.compile(r"^\s*build-backend *= *.(poetry|flit|uv_build)", re.MULTILINE)
_READ_BY_CMAKE = re.compile(
    r"BUILD_SHARED_LIBS|CMAKE_((C|CXX)_(STANDARD|FLAGS)|BUILD_TYPE|UNITY_BUILD"
    r"|INTERPROCEDURAL_OPTIMIZATION|POSITION_INDEPENDENT_CODE|(SHARED|MODULE|EXE)_LINKER_FLAGS)"
)


@dataclass(frozen=True)
class Survey:
    name: str
    python: Project | None = None
    tests: Tests | None = None
    has_ctest: bool = False
    defines: dict[str, str] = field(default_factory=dict)
    defines_left_out: tuple[str, ...] = ()
    packages: tuple[str, ...] = ()  # Debian's, for the libraries that the build fails without
    may_use_openmp: bool = False

    @property
    def builder(self) -> str:
        return "cibuildwheel" if self.python and not self.python.uses_scikit_build else "cmake"


def survey(root: Path) -> Survey:
    path, cmake = root / "pyproject.toml", root / "CMakeLists.txt"
    text = files.lenient_text(path) if path.is_file() else ""
    only_scripts = cmake.is_file() and _PURE_BACKEND.search(text)
    if re.search(r"^\s*\[ *project *\]", text, re.MULTILINE) and not only_scripts:
        return _python_project(root, text)
    if not cmake.is_file():
        raise InputError(f"{root} has no CMakeLists.txt, and no pyproject.toml with a [project]")
    code = cmake_code.commands(cmake)
    named = next((c.words[0] for c in code if c.name == "project" and c.words), "")
    if not re.fullmatch(r"[A-Za-z0-9][\w.-]*", named):
        named = re.sub(r"[^A-Za-z0-9]+", "-", root.name).strip("-") or "project"
    return _with_libraries(Survey(named, has_ctest=_always_adds_a_test(code)), code)


def _python_project(root: Path, text: str) -> Survey:
    project, pyproject = Project.read(root), tomllib.loads(text)
    name = project.name.replace("_", "-")
    try:
        table = Table(root, pyproject)
        tests, defines = table.tests(name), table.defines()
        settings = pyproject.get("tool", {}).get("scikit-build", {}).get("cmake", {})
        cmake = root / settings.get("source-dir", ".") / "CMakeLists.txt"
        own = {key: str(value) for key, value in settings.get("define", {}).items()}
        own |= re.findall(r"-D(\w+)(?::\w+)?=(\S*)", " ".join(settings.get("args", ())))
    except (AttributeError, LookupError, TypeError, ValueError, ExceptionGroup) as error:
        cause = error.exceptions[0] if isinstance(error, ExceptionGroup) else error
        path = root / "pyproject.toml"
        raise InputError(f"cannot take over the [tool] settings in {path}: {cause}") from None
    if not project.uses_scikit_build:
        return Survey(name, project, tests)
    taken = {key: value for key, value in defines.items() if suits_a_row(key, value)}
    taken = _read_by_the_project(root, taken) if taken else {}
    left = tuple(key for key in defines if key not in taken)
    found = Survey(name, project, tests, defines=taken, defines_left_out=left)
    return _with_libraries(found, cmake_code.commands(cmake, own | taken))


def _read_by_the_project(root: Path, defines: dict[str, str]) -> dict[str, str]:
    """A define that nothing reads would fail the row."""
    paths = (p for p in files.walk(root) if p.name == "CMakeLists.txt" or p.suffix == ".cmake")
    words = set(re.findall(r"\w+", " ".join(files.lenient_text(p) for p in paths if p.is_file())))
    return {n: value for n, value in defines.items() if n in words or _READ_BY_CMAKE.fullmatch(n)}


def _with_libraries(project: Survey, code: Sequence[Command]) -> Survey:
    wanted = [(c, package_of(c.words[0])) for c in code if c.name == "find_package" and c.words]
    # GCC always has OpenMP, so a project that may require it most likely does.
    required = {
        name for c, name in wanted if name and "REQUIRED" in c.words and (c.runs or name == OPENMP)
    }
    may_use_openmp = OPENMP not in required and any(name == OPENMP for _, name in wanted)
    return replace(project, packages=tuple(sorted(required)), may_use_openmp=may_use_openmp)


def _always_adds_a_test(code: Sequence[Command]) -> bool:
    """A test behind an option may be off, and CTest with no tests fails the row."""
    enabled = any(c.name == "enable_testing" or c.words == ("CTest",) for c in code)
    return enabled and any(c.name == "add_test" and c.is_plain for c in code)
