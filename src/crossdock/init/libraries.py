"""The Debian packages that a project builds against."""

import ast
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache

from packaging.version import Version

from crossdock.fetch import debian, known_packages
from crossdock.fetch.known_packages import OPENMP, package_of
from crossdock.init import cmake_code
from crossdock.init.report import Report
from crossdock.init.tree import Tree, is_own
from crossdock.systems.base import System

_SOURCES = (".c", ".h", ".cc", ".cpp", ".cxx", ".hpp", ".pyx", ".pxd")
_BUILD_FILES = re.compile(
    r"CMakeLists\.txt|.*\.cmake|meson\.build|Cargo\.lock|.*(setup|build).*\.py"
)
_INCLUDE = re.compile(r"""(?:#\s*include|extern from)\s*["<]+([\w.+-]+)""")
_DIRECTIVE = re.compile(
    r"""^(?:# *|cdef )(if|endif|(?:include|extern from) *["<]+([\w.+-]+))""", re.M
)
_MESON = re.compile(r"^\w+ *= *dependency\('([\w.+-]+)'(?![^)]*(?:required|fallback))", re.M)
_TOOLS = re.compile(
    r"gcc.*|g\+\+|clang.*|make|cmake\d?|ninja.*|git|pkg-?conf.*|build-(base|essential)|s?ccache|auto(conf|make)|libtool"
    r"|zlib.*|python.*|epel-release|wget|curl|(linux|kernel)-headers|musl-dev|libatomic.*"
)


def required(tree: Tree, defines: Mapping[str, str], report: Report) -> set[str]:
    """Those that a default build on Linux is sure to ask for."""
    settings = tree.table("tool", "scikit-build", "cmake")
    own = {key: str(value) for key, value in settings.get("define", {}).items()}
    own |= re.findall(r"-D(\w+)(?::\w+)?=(\S*)", " ".join(settings.get("args", ())))
    cmake = tree.root / settings.get("source-dir", ".") / "CMakeLists.txt"
    code = cmake_code.commands(cmake, own | dict(defines))
    wanted = [(c, package_of(c.words[0])) for c in code if c.name == "find_package" and c.words]
    # GCC always has OpenMP, so a project that may require it most likely does.
    found = {name for c, name in wanted if "REQUIRED" in c.words and (c.runs or name == OPENMP)}
    if OPENMP not in found and any(name == OPENMP for _, name in wanted):
        report.choose(f"No OpenMP. For it, add {OPENMP} to `packages`, which raises `glibc`.")
    names = [*_linked_by_setup_py(tree), *_MESON.findall(tree.text("meson.build"))]
    included = set(map(package_of, _always_included(tree))) - {OPENMP} if not code else ()
    return set(filter(None, [*found, *map(package_of, names), *included]))


def _linked_by_setup_py(tree: Tree) -> Iterator[str]:
    def visit(node: ast.AST) -> Iterator[str]:
        match node:
            case ast.If(test) if "__main__" not in ast.unparse(test):
                return
            case ast.FunctionDef() | ast.IfExp() | ast.Try():
                return
            case ast.keyword("libraries", names) | ast.Assign([ast.Name("libraries")], names):
                items = names.elts if isinstance(names, ast.List | ast.Tuple) else ()
                yield from (str(item.value) for item in items if isinstance(item, ast.Constant))
        for child in ast.iter_child_nodes(node):
            yield from visit(child)

    return visit(tree.python("setup.py"))


def _always_included(tree: Tree) -> Iterator[str]:
    """The headers that the project's own code includes under no condition, and does not ship."""
    shipped = {part for path in tree.paths for part in path.parts}
    for path in tree.paths:
        is_near_the_top = len(path.parts) <= 3 and not re.search("test|fuzz", str(path))
        if path.suffix in _SOURCES and is_own(path) and is_near_the_top:
            depth = 0
            for directive, name in _DIRECTIVE.findall(tree.text(path)):
                depth += directive.startswith("if") - (directive == "endif")
                if name and depth <= 0 and name not in shipped:
                    yield name


def for_the_build(setting: str, names: Iterable[str], tree: Tree, report: Report) -> set[str]:
    """Debian's names for what `yum`, `apt` or `apk` installs, if the project itself uses it."""
    packages = set()
    for name in names:
        if is_a_tool(name):
            report.leave(setting, name, "crossdock brings its own compilers and build tools")
        elif not (package := known_packages.in_debian(name)):
            advice = "name a library's Debian package under `packages`; install a tool yourself"
            report.leave(setting, name, f"crossdock does not know it; {advice}")
        elif package in _used(tree):
            packages.add(package)
        else:
            reason = (
                f"the project's own code does not use it; if it does, add {package} to `packages`"
            )
            report.leave(setting, name, reason)
    return packages


def lowest_glibc(system: System) -> str:
    """The oldest that a row can claim with its `packages`."""
    if not system.packages or debian.oldest_suite(system.arch.debian) != debian.OLDSTABLE:
        return system.default_floor
    return max(system.oldest, known_packages.glibc_needed(system.packages), key=Version)


def is_a_tool(name: str) -> bool:
    return bool(_TOOLS.fullmatch(name))


@cache
def _used(tree: Tree) -> set[str | None]:
    """A library is often installed only to compile a dependency, and would raise `glibc`."""
    names: set[str] = set()
    for path in tree.paths:
        if path.suffix in _SOURCES:
            names.update(_INCLUDE.findall(tree.text(path)))
        elif _BUILD_FILES.fullmatch(path.name):
            names.update(re.findall(r"""["'(](?:-l)?([\w.]+?)(?:-sys)?["' )]""", tree.text(path)))
    return set(map(package_of, names))
