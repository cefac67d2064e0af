import pytest
from tests.support.many_wheels import SDIST, project_with

from crossdock.plan import make_plan
from crossdock.source import about
from crossdock.support.errors import InputError

HOME = "https://example.org/"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("pyproject.toml", f'[project]\ndescription = "Adds (fast)"\nurls.Homepage = "{HOME}"'),
        ("setup.cfg", f"[metadata]\ndescription = Adds\n  (fast)\nurl = {HOME}"),
        ("setup.py", f'setup(name="a", description="Adds (fast)", url="{HOME}")'),
        ("CMakeLists.txt", f'project(a DESCRIPTION "Adds (fast)"\n  HOMEPAGE_URL "{HOME}")'),
    ],
)
def test_a_project_describes_itself(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    assert about.description(tmp_path) == "Adds (fast)"
    assert [(link.text, link.url) for link in about.links(tmp_path, ".")] == [("Homepage", HOME)]


@pytest.mark.parametrize("text", ["[", "project = 1", "[project]\nurls.a = 'javascript:x'"])
def test_one_that_does_not_has_its_readme(tmp_path, text):
    (tmp_path / "pyproject.toml").write_text(text)
    (tmp_path / "README.md").touch()
    assert about.description(tmp_path) is None
    assert [link.url for link in about.links(tmp_path, ".")] == ["README.md"]


def test_the_matrix_has_the_last_word_and_its_documents_must_exist(tmp_path):
    project = project_with(tmp_path, SDIST)
    matrix = tmp_path / "matrix.yaml"
    own = "description: Mine\nlinks: [{text: Guide, url: 'docs/a.md#b'}]\n"
    matrix.write_text(own + matrix.read_text())
    with pytest.raises(InputError, match=r"'Guide' leads to docs/a\.md, which is missing"):
        make_plan(matrix)
    project.write("docs/a.md", "")
    manifest = make_plan(matrix).empty_manifest("")
    assert (manifest.description, manifest.links[0].document) == ("Mine", "docs/a.md")
    matrix.write_text(matrix.read_text().replace("docs/", "../"))
    with pytest.raises(InputError, match="or the path of a"):
        make_plan(matrix)
