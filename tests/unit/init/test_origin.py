import json

import pytest

from crossdock.init.origin import own_requirement


@pytest.mark.parametrize(
    ("record", "source"),
    [
        (
            {"url": "https://me:pw@example.org/c", "vcs_info": {"vcs": "git", "commit_id": "1a2b"}},
            "git+https://example.org/c@1a2b",
        ),
        (
            {
                "url": "https://example.org/c.whl?token=x",
                "archive_info": {"hashes": {"sha256": "f"}},
            },
            "https://example.org/c.whl#sha256=f",
        ),
    ],
)
def test_init_pins_where_crossdock_came_from_without_credentials(
    tmp_path, monkeypatch, record, source
):
    (info := tmp_path / "crossdock-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: crossdock\nVersion: 1\n")
    (info / "direct_url.json").write_text(json.dumps(record))
    monkeypatch.syspath_prepend(tmp_path)
    assert own_requirement() == f"crossdock @ {source}"
