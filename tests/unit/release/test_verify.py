from tests.support.publishing import Demo, runner


def test_every_difference_is_named(tmp_path, capsys):
    folder, crossdock = Demo.create(tmp_path / "demo").build(), runner(capsys)
    sums = folder / "SHA256SUMS"
    sums.write_text(sums.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert "all 4 files match" in crossdock("verify", folder)
    (folder / "demo-b2-bin.tar.gz").write_text("PROGRAM")
    (folder / "demo-0.1.2.tar.gz").rename(folder / "other.tar.gz")
    sums.write_text("")
    printed = crossdock("verify", folder, expect=1)
    assert "demo-b2-bin.tar.gz has the SHA-256" in printed
    assert "demo-0.1.2.tar.gz is missing" in printed
    assert "other.tar.gz is not in the manifest" in printed
    assert "SHA256SUMS does not list" in printed
    assert "name a release's folder" in crossdock("verify", tmp_path, expect=2)
