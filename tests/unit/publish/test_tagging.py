import pytest
from tests.support.publishing import Demo, runner


@pytest.fixture
def demo(tmp_path, monkeypatch):
    demo = Demo.create(tmp_path / "demo")
    monkeypatch.chdir(demo.root)
    return demo


@pytest.fixture
def crossdock(capsys):
    return runner(capsys)


def test_tagging_twice_is_harmless(demo, crossdock):
    assert "git push --atomic origin main b2" in crossdock("tag")
    assert "already tagged b2" in crossdock("tag")
    crossdock("tag", "v1.2.3")
    assert demo.git("tag", "--points-at", "HEAD").split() == ["b2", "v1.2.3"]


def test_what_the_workflow_would_refuse_gets_no_tag(demo, crossdock):
    assert "contradicts" in crossdock("tag", "b7", expect=2)
    demo.replace("matrix.yaml", ", version-file: VERSION}", "}\nci: {crossdock: .}")
    assert "dirty" in crossdock("tag", expect=2)
    demo.replace("pyproject.toml", 'dynamic = ["version"]', 'version = "1.0"')
    demo.write("noxfile.py", "")
    demo.write(".github/workflows/release.yml", "old")
    demo.commit()
    assert "has the version 1.0" in crossdock("tag", "v2.0", expect=2)
    assert "stale" in crossdock("tag", expect=1)
    demo.git("switch", "--create", "side")
    assert "not on main" in crossdock("tag", expect=2)
    assert demo.git("tag") == ""


def test_a_tag_is_never_moved(demo, crossdock):
    crossdock("tag")
    demo.git("commit", "--amend", "--message", "Reworded")
    assert "already names" in crossdock("tag", expect=2)
