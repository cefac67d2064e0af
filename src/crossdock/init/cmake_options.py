"""The CMake options among cibuildwheel's variables and `config-settings`, as a row's `defines`."""

import re
import shlex

from crossdock.init.report import Report
from crossdock.init.tree import Tree

_DEFINE = re.compile(r"(?:-D)?([A-Za-z_]\w*)(?::\w+)?=(.*)", re.DOTALL)
_OF_THE_CONTAINER = re.compile(r"[/$`{]")
_TESTS = re.compile(r"(^|_)(TESTS?|TESTING)(_|$)")
_READ_BY_CMAKE = re.compile(
    r"BUILD_SHARED_LIBS|CMAKE_((C|CXX)_(STANDARD|FLAGS)|BUILD_TYPE|UNITY_BUILD"
    r"|INTERPROCEDURAL_OPTIMIZATION|POSITION_INDEPENDENT_CODE|(SHARED|MODULE|EXE)_LINKER_FLAGS)"
)


def take(
    env: dict[str, str | None], settings: dict[str, list[str]], tree: Tree, report: Report
) -> dict[str, str]:
    """Those that it finds are removed from `env` and `settings`."""
    words = shlex.split(env.pop("CMAKE_ARGS") or "") if env.get("CMAKE_ARGS") else []
    for name in ("SKBUILD_CMAKE_ARGS", "SKBUILD_CMAKE_DEFINE"):
        words += (env.pop(name) or "").split(";") if env.get(name) else []
    for key in list(settings):
        if key.startswith("cmake.define."):
            words.append(f"{key.rpartition('.')[2]}={';'.join(settings.pop(key))}")
        elif key == "cmake.args":
            words += ";".join(settings.pop(key)).split(";")
    defines = {found[1]: found[2] for word in words if (found := _DEFINE.fullmatch(word.strip()))}
    for word in filter(None, map(str.strip, words)):
        if not _DEFINE.fullmatch(word):
            report.leave("CMake options", word, "a row takes only -D options")
    code = (
        p for p in tree.paths if defines and (p.name == "CMakeLists.txt" or p.suffix == ".cmake")
    )
    read, kept = set(re.findall(r"\w+", tree.text(*code))), {}
    for name, value in defines.items():
        if reason := _obstacle(name, value, read):
            report.leave("CMake options", name, reason)
        else:
            kept[name] = value
    return kept


def _obstacle(name: str, value: str, read: set[str]) -> str | None:
    if _OF_THE_CONTAINER.search(value):
        return "it names a folder of the container; for a library, use `packages`"
    is_on = value.upper() in ("ON", "TRUE", "YES", "1") and not re.search("SKIP|DISABLE|NO_", name)
    if is_on and _TESTS.search(name):
        return "it builds tests that nothing would run; to run them, add it with `ctest: true`"
    if name not in read and not _READ_BY_CMAKE.fullmatch(name):
        return "no CMake file here reads it, which would fail the row"
    return None
