import shlex

import pytest
from tests.support.first_matrix import BUILT, PACKAGE, TABLE, TESTED, left_out, planned, write
from tests.support.projects import shell


def smoke_of(root, pyproject):
    return planned(root, pyproject)["linux-x64"].row.smoke


@pytest.mark.parametrize(
    "requires",
    ['"-r dev.txt mock"', '["-r dev.txt", "mock"]', '["-r", "{project}/dev.txt", "mock"]'],
)
def test_a_requirements_file_gives_its_lines_and_not_its_name(tmp_path, requires):
    (tmp_path / "dev.txt").write_text("# Tools\r\npytest>=8  # new\r\n\r\n-e .\r\n")
    assert smoke_of(tmp_path, f"{TESTED}test-requires = {requires}").requires == (
        "pytest>=8",
        "mock",
    )


@pytest.mark.parametrize(
    ("table", "commands", "requires"),
    [
        ('test-command = "pytest {project}/absent"', (), ()),
        ('test-command = "pytest --verbose {project}/absent"', (), ()),
        ('test-command = "make -C {project}/. test"', (), ()),
        (
            'test-command = "t {project}/made"\nbefore-test = "touch made"',
            ("sh -c '(cd {project} && touch made)'", "t {project}/made"),
            (),
        ),
        ('test-command = "cd {project}/. && t"', ("sh -c 'cd {project}/. && t'",), ()),
        ('test-command = "A=1 t && t | sort"', ("env A=1 t", "sh -c 't | sort'"), ()),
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
            ("env CI=1 pytest",),
            (),
        ),
    ],
)
def test_tests_are_taken_over_only_where_they_can_run(tmp_path, table, commands, requires):
    smoke = planned(tmp_path, f"{BUILT}[tool.cibuildwheel]\n{table}")["linux-x64"].row.smoke
    assert (smoke.wheel, smoke.requires) == (commands, requires)


def test_requirements_are_followed_into_files_and_extras(tmp_path):
    (tmp_path / "ci").mkdir()
    (tmp_path / "ci/dev.txt").write_text("-r base.txt\n-e .[plot]\n")
    (tmp_path / "ci/base.txt").write_text("mock\n-r dev.txt\n")
    before = 'before-test = "pip install -r ci/dev.txt {project}[test,fast]"'
    smoke = smoke_of(tmp_path, TESTED + before)
    assert (smoke.requires, smoke.extras) == (("mock",), ("plot", "test", "fast"))


def test_a_test_variable_reaches_the_tests_as_it_was_written(tmp_path):
    value = 'say \\"a b\\"; #x: y'
    table = f"test-command = 'printenv A'\ntest-environment = {{A = '{value}'}}"
    [command] = smoke_of(tmp_path, TABLE + table).wheel
    assert shell(*shlex.split(command)) == 'say "a b"; #x: y\n'


def test_tools_that_the_command_does_not_run_are_left_out_and_pins_become_bounds(tmp_path):
    names = ["mypy", "pytest-cov", "a==1.2", "b~=2.3.0", "c>=1"]
    extra = f"[project.optional-dependencies]\ntest = {names}"
    smoke = smoke_of(tmp_path, f'{TESTED}test-extras = "test"\n{extra}')
    assert (smoke.requires, smoke.extras) == (("a<=1.2", "b<2.4", "c"), ())
    assert "test requirements (mypy, pytest-cov)" in left_out(tmp_path)


def test_a_plugin_that_pytests_own_settings_use_is_kept(tmp_path):
    write(tmp_path, {"pytest.ini": "[pytest]\naddopts =\n  --cov\n"})
    assert smoke_of(tmp_path, f'{TESTED}test-requires = "pytest-cov"').requires == ("pytest-cov",)


def test_a_variable_of_the_build_reaches_only_the_tests_that_read_it(tmp_path):
    write(tmp_path, {"tests/test_a.py": 'os.environ["READ"]'})
    assert smoke_of(tmp_path, f'{TESTED}environment = "READ=1 B=2"').wheel == ("env READ=1 pytest",)


@pytest.mark.parametrize(
    ("texts", "commands", "sources"),
    [
        ({"tests/test_a.py": "import demo, os"}, ("pytest tests",), ("tests",)),
        (
            {"test/test_a.py": "open('data/a')", "data/a": "", "pytest.ini": "[pytest]"},
            ("pytest test",),
            ("test", "data", "pytest.ini"),
        ),
        (
            dict.fromkeys(
                ("demo/__init__.py", "demo/tests/__init__.py", "demo/tests/test_a.py"), ""
            ),
            ("pytest --pyargs demo.tests",),
            (),
        ),
        (
            {"tests/test_a.py": "", "tests/test_b.py": "import undeclared"},
            ("pytest tests --ignore=tests/test_b.py",),
            ("tests",),
        ),
        (
            {"tests/a/test_a.py": "", "tox.ini": "[testenv]\ncommands = pytest {posargs} tests/a"},
            ("pytest tests/a",),
            ("tests",),
        ),
        ({"tests/test_a.py": "", "tests/conftest.py": "import undeclared"}, (), ()),
        ({"vendor/tests/test_a.py": ""}, (), ()),
        ({"tests/test_a.py": "subprocess.run(['linter'])"}, (), ()),
        (
            {"tests/test_a.py": "", "tests/test_bench.py": ""},
            ("pytest tests --ignore=tests/test_bench.py",),
            ("tests",),
        ),
        (
            {"py/tests/a_test.py": "def test_main():\n  unittest.main('cli.py')", "py/cli.py": ""},
            ("pytest py/tests -k 'not test_main'",),
            ("py/tests", "py/cli.py"),
        ),
        ({"tests/test_a.py": "import socket"}, (), ()),
    ],
)
def test_tests_with_no_command_are_run_if_their_imports_can_be_met(
    tmp_path, texts, commands, sources
):
    write(tmp_path, texts)
    smoke = smoke_of(tmp_path, PACKAGE)
    assert (smoke.wheel, smoke.sources) == (commands, sources)


def test_found_tests_get_the_declared_requirements_that_they_import(tmp_path):
    write(tmp_path, {"tests/test_a.py": "import yaml"})
    groups = '[dependency-groups]\ndev = ["PyYAML>=6", "unused"]'
    assert smoke_of(tmp_path, PACKAGE + groups).requires == ("pytest", "PyYAML")


def test_found_tests_stand_in_for_a_script_that_the_sdist_lacks(tmp_path):
    write(tmp_path, {"tests/test_a.py": ""})
    smoke = smoke_of(tmp_path, f'{TABLE}test-command = "python {{project}}/run.py"')
    assert smoke.wheel == ("pytest tests",)
    assert "run.py is not in this folder" in left_out(tmp_path)


@pytest.mark.parametrize(
    ("other", "command"), [("data.py", "pytest tests"), ("__init__.py", "python -m unittest -v")]
)
def test_unittest_gives_way_to_pytest_where_it_would_find_no_package(tmp_path, other, command):
    (tmp_path / "tests").mkdir()
    for name in ("test_it.py", other):
        (tmp_path / "tests" / name).touch()
    table = 'test-command = "python -m unittest -v"\ntest-sources = "tests"'
    assert smoke_of(tmp_path, f"{BUILT}[tool.cibuildwheel]\n{table}").wheel == (command,)
