from crossdock.python import bytecode, sources
from crossdock.support import activity
from crossdock.support.errors import ToolError


def test_a_python_that_this_machine_cannot_get_fails_no_check(tmp_path, monkeypatch):
    def unreachable(_):
        raise ToolError("conda-forge does not answer")

    monkeypatch.setattr(sources, "host_interpreter", unreachable)
    with activity.reporting(print, log := tmp_path / "log"):
        bytecode.compile_for(sources.OWN, [tmp_path])
    assert "conda-forge does not answer" in log.read_text()
