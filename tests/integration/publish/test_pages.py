"""Deploying to GitHub Pages: only over crossdock's own site, and until it is really served."""

import pytest
from tests.support.actions import Run
from tests.support.github import TOKEN
from tests.support.loopback import Reply
from tests.support.pages import ID_TOKEN, RELEASE_WORKFLOW

DOCS = {"index.html": b"<title>Our docs</title>"}
DOCS_BELOW_THE_ROOT = {"latest/index.html": b"<title>Our docs</title>"}
OF_B127 = {"index.html": b'<head>\n<meta name="generator" content="crossdock">\n</head>'}
DOCS_WORKFLOW = ".github/workflows/docs.yml"


@pytest.fixture
def pages(demo, github, crossdock):
    """b3 has the workflow. The history has b2 too, from before it."""
    demo.push("main:refs/tags/b2")
    demo.write("noxfile.py", "")
    demo.replace("matrix.yaml", "defaults:", "ci: {crossdock: .}\ndefaults:")
    crossdock("workflow")
    demo.commit()
    demo.push("main", "main:refs/tags/b3")
    return github.pages


@pytest.fixture
def after_publishing(demo, github, pages, crossdock, tmp_path):
    def start(tag):
        demo.build(tag)
        crossdock("publish", "--github", "--tag", tag)
        done = {job: {} for job in ("plan", "build", "merge", "attest", "publish")}
        where = github.bare, f"refs/tags/{tag}", "push", tmp_path / tag
        return Run(*where, TOKEN, pages=pages, finished=done)

    return start


@pytest.fixture
def deploy(demo, pages, crossdock, tmp_path, monkeypatch):
    demo.build()
    crossdock("publish", "--github")
    crossdock("pages", tmp_path / "site")
    variables = pages.identity_variables() | {"GITHUB_SHA": demo.git("rev-parse", "HEAD").strip()}
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    own = pages.store(tmp_path / "site")
    return lambda artifact=own, expect=0: crossdock(
        "pages", tmp_path / "site", "--deploy", artifact, expect=expect
    )


def test_the_second_tag_of_a_commit_is_served(pages, after_publishing):
    after_publishing("b3").run()
    assert b"Download demo b3" in pages.served["index.html"]
    after_publishing("v1.2.3").run()
    assert b"Download demo v1.2.3" in pages.served["index.html"]


def test_a_failed_deployment_can_be_run_again(pages, after_publishing):
    pages.failures, run = 1, after_publishing("b3")
    with pytest.raises(AssertionError, match="deployment_failed"):
        run.run()
    run.run()
    assert b"Download demo b3" in pages.served["index.html"]


def test_the_workflow_leaves_a_projects_docs_and_stays_green(pages, after_publishing):
    pages.served = DOCS
    pages.record_job("main", DOCS_WORKFLOW)
    run = after_publishing("b3").run()
    assert pages.served == DOCS
    assert "pages" not in run.finished


@pytest.mark.parametrize(
    ("served", "jobs", "settings", "is_ours"),
    [
        ({}, [], {}, True),
        ({}, [("b3", RELEASE_WORKFLOW, "failure")], {}, True),
        (OF_B127, [("b3", RELEASE_WORKFLOW)], {}, True),
        (OF_B127, [("b3", None)], {}, True),  # its run has been deleted
        (OF_B127, [("main", DOCS_WORKFLOW), ("b3", RELEASE_WORKFLOW)], {}, True),
        (OF_B127, [("b3", RELEASE_WORKFLOW)], {"public": False}, True),
        ({}, [], {"source": None}, False),
        ({}, [], {"source": "legacy"}, False),
        (DOCS, [], {}, False),
        (DOCS, [("b3", RELEASE_WORKFLOW)], {}, False),
        (DOCS, [("b2", RELEASE_WORKFLOW)], {"public": False}, False),  # a hand-written one
        (DOCS_BELOW_THE_ROOT, [("main", DOCS_WORKFLOW)], {}, False),
        (DOCS_BELOW_THE_ROOT, [("b3", None)], {}, False),
        (OF_B127 | DOCS_BELOW_THE_ROOT, [("b3", DOCS_WORKFLOW)], {}, False),
        (OF_B127, [("main", DOCS_WORKFLOW), ("b3", RELEASE_WORKFLOW, "failure")], {}, False),
    ],
)
def test_whose_site_it_is(pages, server, crossdock, served, jobs, settings, is_ours):
    vars(pages).update(settings, served=served)
    for job in jobs:
        pages.record_job(*job)
    assert crossdock("pages", "--may-deploy").split()[0] == str(is_ours).lower()
    assert not server.writes
    assert not any(r.headers["Authorization"] for r in server.log if r.path.startswith("/site"))


def test_a_site_that_cannot_be_read_is_not_taken_for_empty(pages, server, deploy):
    server.fault = lambda _, r, answer: Reply(403) if r.path == "/site/" else answer(r)
    assert "403" in deploy(expect=1)
    assert not pages.served


def test_a_site_that_appeared_since_the_check_stays(pages, deploy):
    pages.served = DOCS
    assert "did not make" in deploy(expect=1)
    assert pages.served == DOCS


def test_it_adds_no_branch_or_tag(github, pages, deploy):
    before = github.git("show-ref", "--heads", "--tags")
    assert f"{github.base}/site/" in deploy().split()
    assert github.git("show-ref", "--heads", "--tags") == before


def test_the_runs_own_commit_serves_where_no_other_can_be_made(pages, server, deploy):
    server.fault = lambda _, r, answer: Reply(403) if "/git/" in r.path else answer(r)
    deploy()
    assert b"Download demo b3" in pages.served["index.html"]


def test_a_success_that_is_not_served_fails(pages, deploy, tmp_path):
    (tmp_path / "other").mkdir()
    assert "does not serve" in deploy(pages.store(tmp_path / "other"), expect=1)


def test_a_refusal_does_not_show_the_identity_token(deploy):
    printed = deploy(10**9, expect=1)
    assert "Invalid deployment" in printed
    assert ID_TOKEN not in printed


@pytest.mark.parametrize("words", [[], ["site", "--may-deploy"], ["site", "--deploy", "1"]])
def test_misuse_is_explained(demo, server, crossdock, monkeypatch, words):
    monkeypatch.delenv("ACTIONS_ID_TOKEN_REQUEST_URL", raising=False)
    assert "-deploy" in crossdock("pages", *words, expect=2)
    assert not server.log
