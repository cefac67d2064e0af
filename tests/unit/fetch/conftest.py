import os

import pytest
from tests.support.debian_archive import Archive
from tests.support.loopback import Server

from crossdock.fetch.debian import mirrors, release


@pytest.fixture
def apt(tmp_path, monkeypatch):
    """An empty folder in place of /etc/apt."""
    (folder := tmp_path / "apt").mkdir()
    (tmp_path / "apt.conf").write_text(f'Dir::Etc "{folder}";')
    monkeypatch.setenv("APT_CONFIG", str(tmp_path / "apt.conf"))
    return folder


@pytest.fixture
def archive(tmp_path, monkeypatch, apt):
    """It stands for Debian's own, on a machine with no programs, no proxy and an empty cache."""
    archive = Archive()
    (tmp_path / "keys.asc").write_text(str(archive.key.extract_certificate()))
    for name in list(os.environ):
        if name.lower().endswith("_proxy") or name.startswith("CROSSDOCK_DEBIAN_"):
            monkeypatch.delenv(name)
    with Server(archive.answer) as archive.server:
        monkeypatch.setenv("PATH", "")
        monkeypatch.setenv("CROSSDOCK_CACHE", str(tmp_path / "cache"))
        monkeypatch.setattr(release, "KEYS", tmp_path / "keys.asc")
        monkeypatch.setattr(mirrors, "_debians_own", lambda: f"{archive.server.url}/debian")
        monkeypatch.setattr(mirrors, "_PAUSE", 0)
        yield archive
