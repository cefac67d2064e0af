import pytest

from crossdock.source.project import Project


@pytest.mark.parametrize(
    "texts",
    [
        {"setup.py": 'NAME = "My.Demo"\nsetuptools.setup(name=NAME, python_requires=">=3.12")'},
        {"setup.cfg": "\ufeff[metadata]\r\nname=My.Demo\r\n[options]\r\npython_requires=>=3.12"},
        {"setup.py": "setup(**unknown)", "PKG-INFO": "Name: My.Demo\nRequires-Python: >=3.12\n"},
    ],
    ids=["setup.py", "setup.cfg", "PKG-INFO"],
)
def test_a_project_with_no_pyproject_is_read_without_running_it(tmp_path, texts):
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    project = Project.read(tmp_path)
    assert (project.name, project.backend) == ("my_demo", "setuptools")
    assert (project.supports("3.11"), project.supports("3.12")) == (False, True)


@pytest.mark.parametrize(
    ("condition", "api"),
    [
        ('os.getenv("ABI3") == "1"', ""),
        ('os.getenv("ABI3", "1") == "1"', "cp39"),
        ("IS_LINUX", "cp39"),
    ],
)
def test_a_stable_abi_that_has_to_be_asked_for_is_not_planned(tmp_path, condition, api):
    options = '{"bdist_wheel": {"py_limited_api": "cp39"}} if LIMITED else {}'
    (tmp_path / "setup.py").write_text(f'LIMITED = {condition}\nsetup(name="a", options={options})')
    assert Project.read(tmp_path).python_api == api
