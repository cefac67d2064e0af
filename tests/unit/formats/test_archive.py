import os
import tarfile

import pytest

from crossdock.formats import archive
from crossdock.support.errors import AuditError


def test_equal_trees_give_equal_bytes_and_keep_links_and_executable_bits(tmp_path):
    for name, mode in (("one", 0o700), ("two", 0o775)):
        (tmp_path / name).mkdir()
        (tmp_path / name / "tool").write_text("x")
        (tmp_path / name / "tool").chmod(mode)
        os.utime(tmp_path / name / "tool", (mode, mode))
        (tmp_path / name / "link").symlink_to("tool")
        archive.pack(tmp_path / name, "top", tmp_path / f"{name}.tar.gz", 1234)
    assert (tmp_path / "one.tar.gz").read_bytes() == (tmp_path / "two.tar.gz").read_bytes()
    top = archive.unpack(tmp_path / "one.tar.gz", tmp_path / "out")
    assert (top.name, str((top / "link").readlink())) == ("top", "tool")
    assert (top / "tool").stat().st_mode & 0o777 == 0o755


@pytest.mark.parametrize("name", ["../outside", "link/outside"])
def test_nothing_unpacks_outside_its_folder(tmp_path, name):
    with tarfile.open(tmp_path / "bad.tar.gz", "w:gz") as tar:
        link = tarfile.TarInfo("link")
        link.type, link.linkname = tarfile.SYMTYPE, ".."
        tar.addfile(link)
        tar.addfile(tarfile.TarInfo(name))
    with pytest.raises(AuditError, match="outside the archive"):
        archive.unpack(tmp_path / "bad.tar.gz", tmp_path / "out")
    assert not (tmp_path / "outside").exists()


def test_a_zip_keeps_executable_bits_takes_any_time_and_refuses_links(tmp_path):
    (tmp_path / "tree/bin").mkdir(parents=True)
    (tmp_path / "tree/bin/tool").touch(0o700)
    archive.pack(tmp_path / "tree", "top", tmp_path / "a.zip", 0)
    assert archive.unpack(tmp_path / "a.zip", tmp_path / "out") == tmp_path / "out"
    assert (tmp_path / "out/bin/tool").stat().st_mode & 0o777 == 0o755
    (tmp_path / "tree/link").symlink_to("/etc/passwd")
    with pytest.raises(AuditError, match="cannot hold the symlink link"):
        archive.pack(tmp_path / "tree", "top", tmp_path / "a.zip", 0)
