import shlex

import pytest
from tests.support.projects import shell
from tests.support.publishing import runner

from crossdock.init.survey import survey
from crossdock.init.writing import write_files
from crossdock.plan import make_plan
from crossdock.support.errors import InputError

PACKAGE = '[project]\nname = "demo"\n'
BUILT = '[build-system]\nrequires = []\nbuild-backend = "scikit_build_core.build"\n' + PACKAGE
TESTED = PACKAGE + '[tool.cibuildwheel]\ntest-command = "pytest"\n'


@pytest.mark.parametrize(
    "requires",
    ['"-r dev.txt mock"', '["-r dev.txt", "mock"]', '["-r", "{project}/dev.txt", "mock"]'],
)
def test_a_requirements_file_gives_its_lines_and_not_its_name(tmp_path, requires):
    (tmp_path / "pyproject.toml").write_text(f"{TESTED}test-requires = {requires}")
    (tmp_path / "dev.txt").write_text("# Tools\r\npytest>=8  # new\r\n\r\n-e .\r\n")
    assert survey(tmp_path).tests.smoke["requires"] == ["pytest>=8", "mock"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (TESTED + 'test-groups = ["absent"]', "absent"),
        (TESTED + 'test-requires = "\'pytest"', "No closing quotation"),
        ("\ufeff" + PACKAGE, "byte-order mark"),
    ],
)
def test_a_mistake_in_pyproject_is_named(tmp_path, text, cause):
    (tmp_path / "pyproject.toml").write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=cause):
        survey(tmp_path)


def test_a_package_of_scripts_does_not_hide_a_cmake_project(tmp_path):
    backend = '[build-system]\nbuild-backend = "poetry.core.masonry.api"\n'
    (tmp_path / "pyproject.toml").write_text(PACKAGE + backend)
    (tmp_path / "CMakeLists.txt").write_text('#[[\nproject(old)\n]]\nPROJECT("llama.cpp" C)\n')
    assert (survey(tmp_path).name, survey(tmp_path).python) == ("llama.cpp", None)


@pytest.mark.parametrize(
    ("code", "runs"),
    [
        ("if(A)\nendif()\ninclude(CTest)\nadd_test(t t)", True),
        ("enable_testing()\nIF (BUILD_TESTS)\n  add_test(t t)\nENDIF ()", False),
        ("enable_testing()\nfunction(check)\n  add_test(t t)\nendfunction()", False),
        ("add_test(t t)", False),
    ],
)
def test_ctest_is_on_only_where_it_will_find_a_test(tmp_path, code, runs):
    (tmp_path / "CMakeLists.txt").write_text(code)
    assert survey(tmp_path).has_ctest == runs


def test_init_writes_no_credentials(tmp_path, monkeypatch, capsys):
    (tmp_path / "pyproject.toml").write_text(PACKAGE)
    monkeypatch.chdir(tmp_path)
    printed = runner(capsys)("init", "--from", "git+https://a:planted@example.org/c", expect=2)
    assert "credentials" in printed
    assert "planted" not in printed
    assert [path.name for path in tmp_path.iterdir()] == ["pyproject.toml"]


def planned(root, pyproject, cmake=""):
    (root / "pyproject.toml").write_text(pyproject)
    (root / "CMakeLists.txt").write_text(cmake)
    list(write_files(root, "git+https://example.org/c@1a"))
    return {row.id: row for row in make_plan(root / "matrix.yaml", "b1").rows}


@pytest.mark.parametrize(
    ("requires", "python", "has_riscv"),
    [
        (">=3.9", "3.13", True),
        (">=3.13.2", "3.13", True),
        ("<=3.13", "3.13", True),
        (">=3.14", "3.15", True),
        (">=3.9,<3.13", "3.12", False),
    ],
)
def test_the_python_is_one_that_the_project_takes(tmp_path, requires, python, has_riscv):
    rows = planned(tmp_path, f'{BUILT}requires-python = "{requires}"')
    assert list(map(str, rows["linux-arm64"].pythons)) == [python]
    assert (not rows["linux-riscv64"].disabled) == has_riscv


def test_a_python_that_the_project_refuses_is_named_before_any_build(tmp_path):
    planned(tmp_path, BUILT)
    with pytest.raises(InputError, match=r"for Python 3\.13, but the project requires >=3\.14"):
        planned(tmp_path, f'{BUILT}requires-python = ">=3.14"')


@pytest.mark.parametrize(
    ("table", "commands", "requires"),
    [
        ('test-command = "pytest {project}/absent"', (), ()),
        ('test-command = "t --xml {project}/out"', ("t --xml {project}/out",), ()),
        ('test-command = "xvfb-run pytest"\nbefore-test = "dnf install Xvfb"', (), ()),
        ('test-command = "pytest {package}/absent {package}/."', ("pytest {project}/.",), ()),
        (
            'test-command = "pip check"\nbefore-test = "pip install --only-binary a mock && ls"',
            ("pip check",),
            ("mock", "pip"),
        ),
        (
            'test-command = "pytest"\ntest-environment = "CI=1"',
            ("""sh -c 'export CI="1" && pytest'""",),
            (),
        ),
    ],
)
def test_tests_are_taken_over_only_where_they_can_run(tmp_path, table, commands, requires):
    smoke = planned(tmp_path, f"{BUILT}[tool.cibuildwheel]\n{table}")["linux-x64"].row.smoke
    assert (smoke.wheel, smoke.requires) == (commands, requires)


def test_the_wheels_own_cmake_options_are_taken_over(tmp_path):
    table = """[tool.cibuildwheel.linux.environment]
CMAKE_ARGS = "-DNATIVE=OFF -DSTALE=ON -DPREFIX=/opt -DCMAKE_CXX_FLAGS='-O2 -DLEVEL=1'"
SKBUILD_CMAKE_ARGS = "-DFETCH_ZLIB=ON;-DMY_TESTS=OFF;-DLATEST=ON"
[tool.cibuildwheel.linux.config-settings]
"cmake.define.LIST" = "a;b, c: d"
"cmake.define.RUN_TESTS" = "ON"
"""
    cmake = "mark_as_advanced(NATIVE PREFIX FETCH_ZLIB LEVEL LIST RUN_TESTS MY_TESTS LATEST)"
    assert planned(tmp_path, BUILT + table, cmake)["linux-x64"].row.defines == {
        "NATIVE": "OFF",
        "CMAKE_CXX_FLAGS": "-O2 -DLEVEL=1",
        "FETCH_ZLIB": "ON",
        "MY_TESTS": "OFF",
        "LATEST": "ON",
        "LIST": "a;b, c: d",
    }
    assert "STALE, PREFIX, RUN_TESTS" in (tmp_path / "matrix.yaml").read_text()


def test_requirements_are_followed_into_files_and_extras(tmp_path):
    (tmp_path / "ci").mkdir()
    (tmp_path / "ci/dev.txt").write_text("-r base.txt\n-e .[plot]\n")
    (tmp_path / "ci/base.txt").write_text("mock\n-r dev.txt\n")
    before = 'before-test = "pip install -r ci/dev.txt {project}[test,fast]"'
    (tmp_path / "pyproject.toml").write_text(TESTED + before)
    smoke = survey(tmp_path).tests.smoke
    assert (smoke["requires"], smoke["extras"]) == (["mock"], ["plot", "test", "fast"])


def test_a_test_variable_reaches_the_tests_as_it_was_written(tmp_path):
    value = 'say "a b"; `id` \\'
    table = f"test-command = 'printenv A'\ntest-environment = {{A = '{value}'}}"
    (tmp_path / "pyproject.toml").write_text(f"{PACKAGE}[tool.cibuildwheel]\n{table}")
    [command] = survey(tmp_path).tests.smoke["wheel"]
    assert shell(*shlex.split(command)) == f"{value}\n"


@pytest.mark.parametrize(
    ("code", "is_required"),
    [
        ("FIND", True),
        ("find_package(PNG)", False),
        ("# FIND", False),
        ('message("\nFIND\n")', False),
        ("if(WIN32)\nelse()\nFIND\nendif()", True),
        ("if(UNIX)\nelseif(NOT APPLE)\nFIND\nendif()", False),
        ('option(A "an (odd) # text" ON)\nif(A AND NOT APPLE)\nFIND\nendif()', True),
        ('option(A "" ON)\nset(A OFF)\nif(A)\nFIND\nendif()', False),
        ('option(A "")\nif(NOT A)\nFIND\nendif()', True),
        ("if(UNKNOWN)\nreturn()\nendif()\nFIND", False),
        ("if(APPLE)\nreturn()\nendif()\nFIND", True),
        ("if(UNKNOWN)\nFIND\nendif()", False),
        ("function(f)\nFIND\nendfunction()", False),
        ("add_subdirectory(${CMAKE_CURRENT_SOURCE_DIR}/inner)", True),
        ("if(APPLE)\nadd_subdirectory(inner)\nendif()\nadd_subdirectory(.)", False),
    ],
)
def test_a_library_is_named_where_a_default_build_is_sure_to_require_it(
    tmp_path, code, is_required
):
    (tmp_path / "inner").mkdir()
    for name, text in (("CMakeLists.txt", code), ("inner/CMakeLists.txt", "FIND")):
        (tmp_path / name).write_text(text.replace("FIND", "find_package(PNG REQUIRED)"))
    assert survey(tmp_path).packages == ("libpng-dev",) * is_required
