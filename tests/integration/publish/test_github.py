"""Publishing through the real github3.py to the double."""

import json
import re
import sys
from email.utils import formatdate

import pytest
from tests.support import github_shapes
from tests.support.github import StoredAsset
from tests.support.installers import Row
from tests.support.loopback import Reply
from tests.support.projects import shell
from tests.support.publishing import shipped
from tests.support.releases import archive, manifest

PUBLISH = ("publish", "--github")
WHEEL = "demo-0.1.2-py3-none-any.whl"


def uploads(server):
    return [request.query["name"] for request in server.writes if "name" in request.query]


@pytest.mark.parametrize("digests", [True, False])
def test_a_release_is_published_once(demo, github, server, crossdock, digests):
    github.digests, github.immutable = digests, True
    folder = demo.build()
    assert f"published b2: {server.url}/acme/demo/releases/tag/b2" in crossdock(*PUBLISH)
    [release] = github.releases
    assert (release.draft, release.prerelease, github.latest) == (False, False, release)
    assert release.hashes() == shipped(folder)
    assert release.body == (folder / "NOTES.md").read_text()
    assert github.git("rev-parse", "b2") == demo.git("rev-parse", "HEAD")
    server.log.clear()
    assert "already published" in crossdock(*PUBLISH)
    assert not server.writes


def interrupted(github, server, crossdock):
    """The draft of a publish that broke off at its last file."""
    server.fault = lambda _, request, answer: (
        Reply(400) if request.query.get("name") == "manifest.json" else answer(request)
    )
    crossdock(*PUBLISH, expect=1)
    server.fault = None
    server.log.clear()
    return github.releases[0]


def test_a_draft_is_found_on_a_later_page_and_mended(demo, github, server, crossdock):
    demo.build(more=lambda made: [archive(made, "old.tar.gz"), archive(made, "same.tar.gz")])
    draft = interrupted(github, server, crossdock)
    draft.tag_name, draft.target_commitish = "untagged-1a2b", "b1"
    draft.assets["manifest.json"] = StoredAsset("manifest.json", state="starter")
    for number in range(150):
        github.add(f"weekly-{number}", prerelease=True)
    folder = demo.build(wheel={"code": "# new"}, more=lambda made: [archive(made, "same.tar.gz")])
    crossdock(*PUBLISH)
    assert (draft.draft, draft.tag_name, draft.hashes()) == (False, "b2", shipped(folder))
    assert draft.body == (folder / "NOTES.md").read_text()
    assert "same.tar.gz" not in uploads(server)
    assert github.git("rev-parse", "b2") == demo.git("rev-parse", "HEAD")


def test_a_draft_outlasts_two_rebuilds_and_a_save_in_the_browser(demo, github, server, crossdock):
    for number in range(2):
        demo.build(wheel={"code": f"# {number}"})
        draft = interrupted(github, server, crossdock)
    draft.body = draft.body.replace("\n", "\r\n")
    folder = demo.build()
    (folder / "NOTES.md").write_text("Shorter.\n")
    crossdock(*PUBLISH)
    assert (draft.hashes(), draft.body) == (shipped(folder), "Shorter.\n")


def test_a_persons_draft_keeps_its_title_text_and_files(demo, github, crossdock):
    folder = demo.build()
    draft = github.add("b2", draft=True, prerelease=True, name="The big one", body="By hand")
    draft.put("manual.pdf", b"theirs")
    draft.assets["video.mp4"] = StoredAsset("video.mp4", state="starter")
    before = draft.hashes()
    assert "text that was written on GitHub" in crossdock(*PUBLISH, "--dry-run")
    assert "text that was written on GitHub" in crossdock(*PUBLISH)
    assert (draft.draft, draft.name, draft.body) == (False, "The big one", "By hand")
    assert (draft.prerelease, github.latest) == (True, None)
    assert draft.hashes() == before | shipped(folder)


@pytest.mark.parametrize("is_ours", [False, True])
def test_a_persons_file_under_one_of_our_names_stops_it(demo, github, server, crossdock, is_ours):
    demo.build()
    draft = interrupted(github, server, crossdock) if is_ours else github.add("b2", draft=True)
    draft.put(WHEEL, b"signed by hand")
    printed = crossdock(*PUBLISH, "--index", server.url, expect=1)
    assert WHEEL in printed.partition("did not upload")[2]
    assert not server.writes


@pytest.mark.parametrize("when", ["between runs", "during the uploads"])
def test_what_a_person_adds_to_our_draft_stays(demo, github, server, crossdock, when):
    demo.build(wheel={"code": "# old"})
    draft = interrupted(github, server, crossdock)
    folder = demo.build()

    def edit():
        draft.name, draft.body = "Mine", f"Before.\n{draft.body}\nAfter."
        draft.put("manual.pdf", b"theirs")

    def edit_meanwhile(number, request, answer):
        if request.query.get("name") == WHEEL:
            edit()
        return answer(request)

    if when == "between runs":
        edit()
    else:
        server.fault = edit_meanwhile
    crossdock(*PUBLISH)
    assert (draft.draft, draft.name) == (False, "Mine")
    assert re.fullmatch(r"Before\.\n<details open>.*After\.", draft.body, re.DOTALL)
    assert "<!--" not in draft.body
    assert draft.assets.pop("manual.pdf").content == b"theirs"
    assert draft.hashes() == shipped(folder)


def test_notes_that_fill_the_limit_leave_room_for_the_record(demo, github, crossdock):
    (demo.build() / "NOTES.md").write_text("x" * 125_000)
    crossdock(*PUBLISH)
    assert github.releases[0].body == "x" * 125_000


def test_a_published_file_is_never_changed(demo, server, crossdock):
    demo.build()
    crossdock(*PUBLISH)
    demo.build(wheel={"code": "# other"})
    server.log.clear()
    printed = crossdock(*PUBLISH, "--index", server.url, expect=1)
    assert "already published with different bytes" in printed
    assert WHEEL in printed
    assert not server.writes


@pytest.mark.parametrize("immutable", [False, True])
def test_a_release_made_by_hand_only_gains_files(demo, github, server, crossdock, immutable):
    github.immutable, folder = immutable, demo.build()
    release = github.add("b2", body="By hand")
    release.put("theirs.txt", b"theirs")
    before = release.hashes()
    printed = crossdock(*PUBLISH, expect=int(immutable))
    assert ("immutable" in printed) == immutable
    assert release.hashes() == (before if immutable else before | shipped(folder))
    assert release.body == "By hand"


def test_two_peoples_drafts_are_refused(demo, github, server, crossdock):
    demo.build()
    for body in ("One", "Two"):
        github.add("b2", draft=True, body=body)
    assert "several drafts have the tag b2" in crossdock(*PUBLISH, expect=1)
    assert not server.writes


def test_a_lost_answer_and_a_slow_list_leave_one_release(demo, github, server, crossdock):
    folder, github.list_lag = demo.build(), 1
    others = [github.add(f"weekly-{number}", prerelease=True) for number in range(100)]

    def lose_the_first_create(number, request, answer):
        reply = answer(request)
        return None if request.method == "POST" and len(server.writes) == 1 else reply

    server.fault = lose_the_first_create
    crossdock(*PUBLISH)
    assert [request.path.endswith("/releases") for request in server.writes].count(True) == 2
    ours = [release for release in github.releases if release not in others]
    assert [(r.draft, r.hashes()) for r in ours] == [(False, shipped(folder))]


def test_a_damaged_upload_stays_a_draft_and_spares_the_index(
    demo, github, index, server, crossdock
):
    folder = demo.build()

    def damage(number, request, answer):
        if request.query.get("name") == WHEEL:
            request.sha256 = "0" * 64
        return answer(request)

    server.fault = damage
    assert WHEEL in crossdock(*PUBLISH, "--index", server.url, expect=1).partition("differ")[2]
    assert github.releases[0].draft
    assert not index.hashes()
    server.fault = None
    crossdock(*PUBLISH)
    assert github.releases[0].hashes() == shipped(folder)


def test_a_tag_that_moves_during_the_uploads_stops_it(demo, github, server, crossdock):
    demo.build()

    def move(number, request, answer):
        if request.query.get("name") == WHEEL:
            github.git("tag", "b2", "main~1")
        return answer(request)

    server.fault = move
    assert "the tag b2 names" in crossdock(*PUBLISH, expect=2)
    assert github.releases[0].draft


def test_a_dry_run_lists_and_sends_nothing(demo, server, crossdock, monkeypatch):
    folder = demo.build()
    printed = crossdock(*PUBLISH, "--index", server.url, "--dry-run")
    for_index, for_github = (re.findall(r"upload (\S+)", part) for part in printed.split("GitHub"))
    assert for_index == [WHEEL, "demo-0.1.2.tar.gz"]
    assert set(for_github) == shipped(folder).keys()
    assert not server.writes
    monkeypatch.delenv("GITHUB_TOKEN")
    assert "GitHub was not asked" in crossdock(*PUBLISH, "--dry-run")


@pytest.mark.parametrize(
    ("tag", "others", "is_latest"),
    [
        ("b2", ["b1"], True),
        ("b2", ["b10"], False),
        ("b2", ["b10", "b1"], False),
        ("v1.10", ["v1.9"], True),
        ("v1.9.1", ["v1.10"], False),
        ("v2.0rc1", ["v1.9"], False),
        ("v1.3.0-rc1", ["v1.2"], False),
        ("v1.3.0-beta.2", ["v1.2"], False),
        ("v1.3.0.dev1", ["v1.2"], False),
        ("v1.3.0.post1", ["v1.3.0"], True),
        ("v1.0", ["b1"], True),
        ("v1.0", ["b3"], False),
        ("b2", ["v3"], False),
        ("b2", ["v2"], False),
    ],
)
def test_an_older_build_never_becomes_latest(demo, github, crossdock, tag, others, is_latest):
    demo.commit("Later")
    demo.push("main", "main:refs/tags/b3", "main:refs/tags/v3", "main~2:refs/tags/b1")
    demo.push("main~1:refs/tags/v2")
    demo.git("checkout", "--quiet", "HEAD~1")
    for other in others:
        github.add(other)
    demo.build(tag)
    crossdock(*PUBLISH, "--tag", tag)
    assert github.latest.tag_name == (tag if is_latest else others[-1])
    assert github.releases[0].prerelease == any(word in tag for word in ("rc", "beta", "dev"))


@pytest.mark.parametrize(
    ("published", "shown"),
    [
        (["b100", "b99"], "b100"),
        (["v1.10", "v1.9.1", "v2.0rc1"], "v1.10"),
        (["v2.0rc10", "v2.0rc9"], "v2.0rc10"),
        (["v2.0-rc10", "v2.0-rc.9"], "v2.0-rc10"),
        (["v1.2", "v1.3.0-beta.2"], "v1.2"),  # published by hand, with no tick for pre-release
        (["b3", "v1.0"], "b3"),
        (["v2.0", "b1"], "v2.0"),
        (["v2.0", "b3"], "v2.0"),
    ],
)
def test_the_page_shows_the_newest_release(demo, github, crossdock, tmp_path, published, shown):
    demo.commit("Later")
    demo.push("main:refs/tags/b3", "main:refs/tags/v2.0")
    demo.push("main~1:refs/tags/v1.0", "main~2:refs/tags/b1")
    for tag in published:
        release = github.add(tag, prerelease="rc" in tag)
        release.put("manifest.json", manifest({}, tag=tag).to_json().encode())
        release.put(WHEEL, tag.encode())
    github.add("v9")
    crossdock("pages", tmp_path)
    assert f"<title>Download demo {shown}</title>" in (tmp_path / "index.html").read_text()
    if published == ["b100", "b99"]:
        assert f"/download/{shown}/" in (tmp_path / "simple/demo/index.html").read_text()


def test_a_branch_build_is_a_prerelease_with_its_plus_kept(demo, github, crossdock):
    demo.git("switch", "--quiet", "--create", "side")
    demo.commit()
    demo.push("side")
    folder = demo.build()
    crossdock(*PUBLISH)
    assert (github.releases[0].prerelease, github.latest) == (True, None)
    assert github.releases[0].hashes() == shipped(folder)
    assert any("+g" in name for name in shipped(folder))


def test_a_pushed_annotated_tag_is_followed_and_no_commit_is_named(demo, server, crossdock):
    demo.git("tag", "--message", "Release", "b2")
    demo.push("b2")
    demo.build()
    crossdock(*PUBLISH)
    assert "target_commitish" not in json.loads(server.writes[0].body)


def test_edited_notes_are_sent_but_unlinked_ones_are_made_afresh(
    demo, github, crossdock, monkeypatch
):
    with monkeypatch.context() as elsewhere:
        elsewhere.delenv("GITHUB_REPOSITORY")
        notes = demo.build() / "NOTES.md"
    crossdock(*PUBLISH)
    assert f"/acme/demo/releases/download/b2/{WHEEL})" in github.releases.pop().body
    notes.write_text("Hello.\n" + crossdock("notes"))
    crossdock(*PUBLISH)
    assert github.releases[0].body.startswith("Hello.\n<details open>")


def test_a_workflows_token_is_not_judged_by_the_permissions_shown(
    demo, github, crossdock, monkeypatch
):
    github.push, github.token = False, "ghs_of_a_workflow"
    monkeypatch.setenv("GITHUB_TOKEN", github.token + "\n")
    demo.build()
    crossdock(*PUBLISH)
    assert not github.releases[0].draft


def test_a_refused_create_names_the_permissions(demo, server, crossdock, waits):
    demo.build()
    refusal = Reply(403, github_shapes.error("Resource not accessible by integration"))
    server.fault = lambda _, request, answer: (
        refusal if request.method == "POST" else answer(request)
    )
    assert "contents: write" in crossdock(*PUBLISH, expect=1)
    assert not waits


@pytest.mark.parametrize(
    ("status", "headers", "message", "pauses"),
    [
        (500, {}, "", [1, 2, 4, 8]),
        (429, {"Retry-After": 7}, "", [7] * 6),
        (403, {}, "You have exceeded a secondary rate limit", [60, 120, 240, 480, 960, 1920]),
        (429, {"Retry-After": 86400}, "", []),
        (429, {"Retry-After": formatdate(0, usegmt=True)}, "", [1] * 6),
    ],
)
def test_tries_are_bounded(demo, server, crossdock, waits, status, headers, message, pauses):
    demo.build()
    server.fault = lambda *_: Reply(status, github_shapes.error(message), headers)
    assert "run the same command later" in crossdock(*PUBLISH, expect=1)
    assert waits == pauses
    assert len(server.log) == len(pauses) + 1


def test_a_server_that_is_not_github_is_named(demo, server, crossdock):
    demo.build()
    server.fault = lambda *_: Reply(200, b"<html>")
    assert "check GITHUB_API_URL" in crossdock(*PUBLISH, expect=1)


def test_under_nox_the_libraries_keep_quiet(demo, github, server):
    demo.write("noxfile.py", "from crossdock import sessions\n\nsessions.register()\n")
    demo.commit()
    demo.push()
    demo.build()
    printed = shell(
        sys.executable, "-m", "nox", "-s", "publish", "--", "--github", "--index", server.url
    )
    assert not github.releases[0].draft
    assert set(re.findall(r"^(\S+) > ", printed, re.MULTILINE)) == {"nox"}


def test_installers_that_were_made_for_no_repository_get_its_address(
    demo, github, server, crossdock, monkeypatch
):
    with monkeypatch.context() as patch:
        patch.delenv("GITHUB_REPOSITORY")
        folder = demo.build(more=lambda made: Row("x64").pack(made, "b2").files)
    (folder / "NOTES.md").write_text("Edited\n")
    before = shipped(folder)
    crossdock(*PUBLISH, "--dry-run")
    assert shipped(folder) == before
    crossdock(*PUBLISH)
    [release] = github.releases
    assert release.hashes() == shipped(folder) != before
    assert release.body == "Edited\n"
    address = f"{server.url}/acme/demo/releases/download/b2/"
    assert address.encode() in release.assets["install.sh"].content
    crossdock("verify", folder)
