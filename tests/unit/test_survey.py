import pytest
from tests.support.publishing import runner

from crossdock.errors import InputError
from crossdock.scaffold.survey import survey

PACKAGE = '[project]\nname = "demo"\n'
TESTED = PACKAGE + '[tool.cibuildwheel]\ntest-command = "pytest"\n'


@pytest.mark.parametrize(
    "requires",
    ['"-r dev.txt mock"', '["-r dev.txt", "mock"]', '["-r", "{project}/dev.txt", "mock"]'],
)
def test_a_requirements_file_gives_its_lines_and_not_its_name(tmp_path, requires):
    (tmp_path / "pyproject.toml").write_text(f"{TESTED}test-requires = {requires}")
    (tmp_path / "dev.txt").write_text("# Tools\r\npytest>=8  # new\r\n\r\n-e .\r\n")
    assert survey(tmp_path).smoke["requires"] == ["pytest>=8", "mock"]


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
    assert (survey(tmp_path).name, survey(tmp_path).is_python) == ("llama.cpp", False)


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
