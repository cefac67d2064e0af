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
