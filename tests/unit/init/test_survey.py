import pytest
from tests.support.first_matrix import BUILT, PACKAGE, TESTED, planned
from tests.support.publishing import runner

from crossdock.init.survey import survey
from crossdock.support.errors import InputError

FREE_THREADED = 'classifiers = ["Programming Language :: Python :: Free Threading"]'


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (TESTED + 'test-groups = ["absent"]', "absent"),
        (TESTED + 'test-sources = "\'tests"', "No closing quotation"),
        (TESTED + 'archs = "z80"', "Invalid architecture 'z80'"),
        (TESTED + 'environment = "A"', "NAME=VALUE"),
        (TESTED + "overrides = [{}]", "'select' must be set"),
        (TESTED + "linux = 1", "cannot take over"),
        ("\ufeff" + PACKAGE, "byte-order mark"),
    ],
)
def test_a_mistake_in_pyproject_is_named(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        planned(tmp_path, text)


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


@pytest.mark.parametrize(
    ("settings", "pythons"),
    [
        ('requires-python = ">=3.13.2"', "3.13 3.14 3.15"),
        ('requires-python = ">=3.9,<3.13"', "3.11 3.12"),
        ('requires-python = "<3.11"', "3.10"),
        (f'requires-python = ">=3.14"\n{FREE_THREADED}', "3.14 3.14t 3.15 3.15t"),
    ],
)
def test_the_pythons_are_those_that_the_project_takes(tmp_path, settings, pythons):
    rows = planned(tmp_path, BUILT + settings)
    assert " ".join(map(str, rows["linux-riscv64"].pythons)) == pythons


def test_a_module_that_needs_no_gil_gets_free_threaded_wheels(tmp_path):
    (tmp_path / "core.c").write_text("{Py_mod_gil, Py_MOD_GIL_NOT_USED},")
    assert "3.15t" in map(str, planned(tmp_path, BUILT)["linux-arm64"].pythons)


def test_a_system_that_setup_py_refuses_gets_no_row(tmp_path):
    (tmp_path / "setup.py").write_text("if sys.platform in ('cli', 'win32'):\n    raise Error()")
    assert planned(tmp_path, BUILT).keys() & {"windows-x64", "macos-x64"} == {"macos-x64"}


def test_a_python_that_the_project_refuses_is_named_before_any_build(tmp_path):
    planned(tmp_path, BUILT + FREE_THREADED)
    with pytest.raises(InputError, match=r"for Python 3\.11, but the project requires >=3\.14"):
        planned(tmp_path, f'{BUILT}requires-python = ">=3.14"')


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
    assert planned(tmp_path)["linux-x64"].row.packages == ("libpng-dev",) * is_required
