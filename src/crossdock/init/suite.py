"""A pytest command for a project that has tests and does not say how to run them on a wheel."""

import re
import shlex
from dataclasses import dataclass
from pathlib import Path

from crossdock.init.report import Report
from crossdock.init.requirements import Requirements
from crossdock.init.suite_needs import PYTEST_FILES, SuiteNeeds
from crossdock.init.tree import Tree, is_own

_FOLDERS = {"tests", "test"}
_TEST_FILE = re.compile(r"test_.*\.py|.*_test\.py")
# pytest would take it for a test, and it would read pytest's command line.
_UNITTEST_ENTRY = re.compile(r"^def test_main\(\):\s+unittest\.main", re.MULTILINE)
_MOST_IGNORED = 5
_ADVICE = "To run them, set `smoke.wheel` and `smoke.requires`."


@dataclass(frozen=True)
class Suite:
    steps: list[str]
    sources: list[str]


def is_test_code(path: Path) -> bool:
    return path.suffix == ".py" and bool({*_FOLDERS, "conftest.py"} & {*path.parts})


def found_in(requires: Requirements, report: Report) -> Suite | None:
    """Only where the tests are likely to pass. What they need replaces what `requires` has."""
    tree = requires.tree
    tests = [path for path in tree.paths if _TEST_FILE.fullmatch(path.name) and is_own(path)]
    if not (top := _top_folder(tests, requires.own)):
        if tests:
            report.choose(f"Tests such as {tests[0]} are not run. {_ADVICE}")
        return None
    folders = _named_by_tox(tree, top) or [top]
    run = [path for path in tests if any(map(path.is_relative_to, folders))]
    benchmarks = [path for path in run if "bench" in path.name]
    run = [path for path in run if path not in benchmarks]
    code = [path for path in tree.paths if path.suffix == ".py" and path.is_relative_to(top)]
    code = [path for path in code if path not in benchmarks]
    shared = [path for path in code if path.name in ("conftest.py", "__init__.py")]
    needs = SuiteNeeds(requires)
    unmet = {path: names for path in (*run, *shared) if (names := needs.unmet_by(path))}
    if not run:
        return None
    if len(unmet) > min(_MOST_IGNORED, len(run) // 2) or unmet.keys() & {*shared}:
        imports = ", ".join(sorted(set().union(*unmet.values()))[:5])
        report.choose(f"{top} is not run, since it needs {imports}. {_ADVICE}")
        return None
    text = tree.text(*(path for path in code if path not in unmet))
    needs.keep_those_of(text)
    config = [name for name in PYTEST_FILES if re.search(r"\[(tool.)?pytest", tree.text(name))]
    if not unmet and _is_in_the_wheel(tree, top):
        words, copied = ["--pyargs", f"{top.parent.name}.{top.name}"], []
    else:
        # They are copied away from the package's source, which would hide the wheel's.
        words = [*map(str, folders), *(f"--ignore={path}" for path in (*unmet, *benchmarks))]
        copied = [str(top), *_named_data(tree, top, text)]
    if _UNITTEST_ENTRY.search(text):
        words += ["-k", "not test_main"]
    suite = Suite([shlex.join(["pytest", *words])], list(dict.fromkeys([*copied, *config])))
    report.choose(f"`{suite.steps[0]}` runs the tests that were found. Check it under `smoke`.")
    return suite


def _top_folder(tests: list[Path], project: str) -> Path | None:
    found = (
        folder
        for path in tests
        for folder in path.parents
        if folder.name in _FOLDERS and len(folder.parts) <= 2 + (folder.parts[0] == "src")
    )
    package = project.lower().replace("-", "_")
    return min(found, key=lambda f: (len(f.parts), f.parent.name != package, f), default=None)


def _named_by_tox(tree: Tree, top: Path) -> list[Path]:
    words = " ".join(re.findall(r"pytest (.*)", tree.ini("tox.ini", "testenv", "commands")))
    paths = dict.fromkeys(map(Path, words.split()))
    return [path for path in paths if path.is_relative_to(top) and tree.has(path)]


def _is_in_the_wheel(tree: Tree, top: Path) -> bool:
    is_subpackage = tree.has(top.parent / "__init__.py") and tree.has(top / "__init__.py")
    packaging = tree.text("pyproject.toml", "setup.py", "setup.cfg")
    return is_subpackage and not re.search(r"exclude\W[^\]\)]*test", packaging)


def _named_data(tree: Tree, top: Path, code: str) -> list[str]:
    """What the tests name of the project's top folders and of the files next to their own."""
    folders = {Path(path.parts[0]) for path in tree.paths if len(path.parts) > 1}
    folders -= {Path(top.parts[0]), Path("src"), Path("lib")}
    neighbours = {path for path in tree.paths if path.parent == top.parent and path.suffix}
    return [
        str(path)
        for path in sorted(folders | neighbours)
        if re.search(rf"""["'/]{re.escape(path.name)}["'/]""", code)
        and not (path.name == "__init__.py" or tree.has(path / "__init__.py"))
    ]
