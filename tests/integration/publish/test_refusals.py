"""Everything that stops a publish does so before the first write to either destination."""

import os
import shutil

import pytest
from tests.support import releases

from crossdock.manifest import Check
from crossdock.publish import github_rules


@pytest.fixture
def refused(demo, server, crossdock):
    def check(message, status, *options):
        printed = crossdock("publish", "--github", "--index", server.url, *options, expect=status)
        assert message in printed
        assert not server.writes

    return check


def test_no_destination(demo, crossdock):
    assert "name a destination" in crossdock("publish", expect=2)


def test_a_release_of_an_earlier_commit(demo, refused):
    folder = demo.build()
    demo.commit()
    refused("holds no release of HEAD, which is b3", 2)
    shutil.copytree(folder, folder.with_name("b3"))
    refused("another commit", 2)
    refused("contradicts the commit", 2, "--tag", "b2")


def test_a_dirty_tree(demo, refused):
    demo.write("new.c", "")
    demo.build()
    refused("dirty", 2)


def test_another_matrix(demo, refused):
    demo.build()
    demo.write(".git/info/exclude", "other.yaml")
    demo.write("other.yaml", (demo.root / "matrix.yaml").read_text().replace("All", "Some"))
    refused("another matrix", 2, "--matrix", "other.yaml")


@pytest.mark.parametrize(
    ("row", "message", "status"),
    [
        ({"status": "skipped", "files": ()}, "incomplete: pure not built", 2),
        ({"status": "failed", "reason": "wrong sum"}, "pure failed: wrong sum", 1),
        ({"checks": (Check(file="f", cpu="c", how="native", passed=False),)}, "pure failed", 1),
        ({"how": None}, "demo-b2-bin.tar.gz was never run", 1),
        ({"how": None, "verified": "native"}, "was never run", 1),
        ({"sdist": {"how": None}}, "from demo-0.1.2.tar.gz; run `crossdock smoke --only sdist`", 1),
    ],
)
def test_a_row_that_is_absent_failed_or_not_run(demo, refused, row, message, status):
    demo.build(**row)
    refused(message, status)


def test_a_row_may_allow_not_run(demo, github, crossdock):
    demo.build(how=None, allow_not_run=True, sdist={"how": None, "allow_not_run": True})
    crossdock("publish", "--github")
    assert "| Built, but not tested. " in github.releases[0].body


def test_the_same_bytes_failed_in_a_later_run(demo, refused):
    failure = Check(file="demo-b2-bin.tar.gz", cpu="c", how="native", passed=False)
    folder = demo.build(status="failed", reason="wrong sum", checks=(failure,))
    folder.rename(folder.with_name("b2.partial"))
    demo.build()
    refused("pure failed in a later run", 1)


@pytest.mark.parametrize(
    ("name", "content", "message", "status"),
    [
        ("demo-b2-bin.tar.gz", b"PROGRAM", "has the SHA-256", 1),
        ("demo-b2-bin.tar.gz", None, "is missing", 1),
        ("SHA256SUMS", b"", "SHA256SUMS does not list", 1),
        ("manifest.json", b"{", "not a format 1 manifest", 2),
        ("NOTES.md", b"x" * 125_001, "125001 characters", 2),
        ("NOTES.md", b"\xff", "not UTF-8", 2),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_changed_file(demo, refused, name, content, message, status):
    path = demo.build() / name
    path.unlink() if content is None else path.write_bytes(content)
    refused(message, status)


def test_notes_that_link_to_no_file(demo, refused):
    notes = demo.build() / "NOTES.md"
    notes.write_text(notes.read_text().replace("-bin.tar.gz", "-gone.tar.gz"))
    refused("link to demo-b2-gone.tar.gz", 2)


@pytest.mark.parametrize(
    ("contents", "message", "status"),
    [
        ({"demo-1!2.tar.gz": b"x"}, "would be renamed", 2),
        ({"empty.tar.gz": b""}, "has 0 bytes", 2),
        ({"a.tar.gz": b"x", "A.tar.gz": b"x"}, "2 files are named a.tar.gz", 1),
        ({f"{n}.tar.gz": b"x" for n in range(1000)}, "the limit is 1000", 2),
    ],
)
def test_files_that_github_would_not_keep(demo, refused, contents, message, status):
    demo.build(more=lambda folder: [releases.archive(folder, *item) for item in contents.items()])
    refused(message, status)


def test_a_file_at_the_size_limit(demo, refused, monkeypatch):
    monkeypatch.setattr(github_rules, "_SIZE_LIMIT", 50_000)
    demo.build(more=lambda folder: [releases.archive(folder, "big.tar.gz", os.urandom(50_000))])
    refused("big.tar.gz has 50000 bytes", 2)


def test_a_version_tag_that_is_not_the_wheels(demo, refused):
    demo.git("tag", "v1.2.3")
    demo.build(wheel={"version": "1.2.4"})
    refused("the tag is v1.2.3, but demo has the version 1.2.4", 2)


def test_a_commit_that_is_not_on_githubs_default_branch(demo, refused):
    demo.commit()
    demo.build()
    refused("push it first", 2)
    demo.push("main:side")
    refused("b3 is not on main", 2)


def test_a_tag_that_names_another_commit_on_github(demo, refused):
    demo.push("HEAD~1:refs/tags/b2")
    demo.build()
    refused("on GitHub, the tag b2 names", 2)


@pytest.mark.parametrize(
    ("variable", "value", "message"),
    [
        ("GITHUB_TOKEN", "", "set GITHUB_TOKEN"),
        ("GITHUB_TOKEN", "wrong", "401 Bad credentials"),
        ("GITHUB_TOKEN", "two words", "holds a space"),
        ("GITHUB_REPOSITORY", "acme/other", "404 Not Found"),
        ("GITHUB_REPOSITORY", "demo", "owner/name"),
        ("GITHUB_REPOSITORY", "", "set GITHUB_REPOSITORY"),
        ("GITHUB_API_URL", "127.0.0.1", "http(s) address"),
        ("TWINE_PASSWORD", "", "set TWINE_USERNAME and TWINE_PASSWORD"),
        ("TWINE_PASSWORD", "wrong", "401"),
    ],
)
def test_a_wrong_setting(demo, refused, monkeypatch, variable, value, message):
    demo.build()
    monkeypatch.setenv(variable, value)
    refused(message, 2)


def test_a_repository_that_cannot_be_written(demo, github, refused):
    demo.build()
    github.push = False
    refused("may not write", 2)
    github.archived = True
    refused("archived", 2)


def test_release_checks_its_destinations_before_it_builds(demo, crossdock, monkeypatch):
    monkeypatch.delenv("GITHUB_TOKEN")
    assert "set GITHUB_TOKEN" in crossdock("release", "--github", expect=2)
    assert not (demo.root / "dist").exists()
