"""A wheel with a baseline of its own reaches only those who ask for it."""

import pytest
import twine.utils
from tests.support import releases

from crossdock.manifest import Asset

SPECIAL = "demo-0.1.2-0spacemit_x60-py3-none-linux_riscv64.whl"


def special_wheel(folder):
    made = folder / releases.wheel(folder, "0.1.2", "linux_riscv64").name
    asset = Asset.describe(made.rename(folder / SPECIAL), "wheel")
    return [asset.model_copy(update={"baseline": "spacemit-x60"})]


def test_it_goes_only_to_an_index_of_its_own(demo, index, crossdock):
    demo.build(more=special_wheel)
    crossdock("publish", "--index", index.url)
    assert index.hashes().keys() == {"demo-0.1.2-py3-none-any.whl", "demo-0.1.2.tar.gz"}
    index.clear()
    printed = crossdock("publish", "--index", index.url, "--baseline", "haswell", expect=2)
    assert "give --baseline spacemit-x60 or no --baseline" in printed
    crossdock("publish", "--index", index.url, "--baseline", "SpacemiT-X60")
    assert index.hashes().keys() == {SPECIAL}


@pytest.mark.usefixtures("loopback_only")
def test_pypi_is_refused_before_any_request(demo, server, crossdock, monkeypatch):
    """twine is told that the test's own server is PyPI."""
    demo.build(more=special_wheel)
    monkeypatch.setattr(twine.utils, "DEFAULT_REPOSITORY", server.url)
    printed = crossdock("publish", "--index", server.url, "--baseline", "spacemit-x60", expect=2)
    assert "never goes to PyPI" in printed
    assert not server.log


def test_github_pages_list_it_apart(demo, github, crossdock, tmp_path):
    demo.build(more=special_wheel)
    crossdock("publish", "--github")
    crossdock("pages", tmp_path)
    assert SPECIAL not in (tmp_path / "simple/demo/index.html").read_text()
    assert SPECIAL in (tmp_path / "simple-spacemit-x60/demo/index.html").read_text()
