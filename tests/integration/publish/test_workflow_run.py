"""The generated workflow's own commands, on a project that is really compiled."""

import json

import pytest
from tests.support import other_hosts
from tests.support.actions import Run
from tests.support.github import TOKEN
from tests.support.publishing import INDEX_PASSWORD, INDEX_USER, shipped

from crossdock.manifest import Manifest

SDIST = "{id: sdist, platform: any, artifacts: sdist}"


def set_up(project, github, index_url, *rows):
    project.set_rows(*rows)
    ci = f"ci: {{crossdock: ./tools, index: '{index_url}'}}"
    project.replace("matrix.yaml", "defaults:", f"{ci}\ndefaults:")
    project.write("noxfile.py", "from crossdock import sessions\n\nsessions.register()\n")
    project.crossdock("workflow")
    project.commit("Add the workflow")
    project.git("remote", "add", "origin", github.bare)
    project.crossdock("release")


def test_a_tag_push_gives_the_release_that_one_machine_makes(
    project, github, index, server, tmp_path, request
):
    native = "{id: x64, platform: linux-x64, native-runner: ubuntu-24.04, smoke: {cpus: [host]}}"
    foreign = "{id: riscv64, platform: linux-riscv64, artifacts: archive}"
    set_up(project, github, server.url, native, foreign, "{id: later, disabled: no CI}", SDIST)
    request.getfixturevalue("loopback_only")  # now that the tools are here
    push = project.crossdock("tag").splitlines()[-1].split()
    project.git(*push[1:])

    secrets = {"TWINE_USERNAME": INDEX_USER, "TWINE_PASSWORD": INDEX_PASSWORD}
    run = Run(github.bare, "refs/tags/b2", "push", tmp_path / "run", TOKEN, secrets, github.pages)
    run.run()

    assert list(run.finished) == list(run.workflow["jobs"])
    parts = {path.name for path in run.artifacts.glob("part-*")}
    assert parts == {"part-build-x64+2", "part-smoke-x64-ubuntu-24.04"}
    [release] = github.releases
    assert (release.draft, release.hashes()) == (False, shipped(project.root / "dist/b2"))
    assert release.body == (project.root / "dist/b2/NOTES.md").read_text()
    assert len(index.hashes()) == 2
    assert github.pages.served["simple/summer/index.html"].count(b"<a ") == 2


def test_a_pull_request_stops_after_the_merge(project, github, server, tmp_path, request):
    set_up(project, github, server.url, SDIST)
    request.getfixturevalue("loopback_only")
    project.git("push", "origin", "main")
    project.commit("Propose")
    project.git("push", "origin", "HEAD:refs/pull/1/merge")

    run = Run(github.bare, "refs/pull/1/merge", "pull_request", tmp_path / "run", TOKEN).run()

    assert list(run.finished) == ["plan", "build", "merge"]
    assert json.loads((run.artifacts / "release/manifest.json").read_text())["tag_kind"] == "branch"
    assert not server.log


def test_a_stale_workflow_fails_its_first_job(demo, github, tmp_path):
    demo.write("noxfile.py", "")
    demo.replace("matrix.yaml", "defaults:", "ci: {crossdock: .}\ndefaults:")
    demo.crossdock("workflow")
    demo.replace("matrix.yaml", "{crossdock: .}", "{crossdock: ., pages: no}")
    demo.commit()
    demo.push("main:refs/tags/b3")
    with pytest.raises(AssertionError, match=r"release\.yml is stale"):
        Run(github.bare, "refs/tags/b3", "push", tmp_path / "run").run()


@pytest.mark.slow
def test_a_macs_check_lets_the_release_be_published(project, github, server, tmp_path):
    set_up(project, github, server.url, "{id: ios, platform: ios, artifacts: archive}", SDIST)
    assert "was never run" in project.crossdock("publish", "--github", expect=1)
    project.git(*project.crossdock("tag").splitlines()[-1].split()[1:])
    secrets = {"TWINE_USERNAME": INDEX_USER, "TWINE_PASSWORD": INDEX_PASSWORD}
    run = Run(github.bare, "refs/tags/b2", "push", tmp_path / "run", TOKEN, secrets, github.pages)
    run.machines = {"macos-15": other_hosts.mac_python_with_xcode(tmp_path)}
    run.run()
    [check] = Manifest.load(run.artifacts / "release").targets["ios"].checks
    assert (check.cpu, len(github.releases)) == ("xcode", 1)


@pytest.mark.slow
def test_nothing_is_published_until_a_mac_has_run_its_files(project, github, server, tmp_path):
    """This Mac is Linux under another name, so it cannot."""
    set_up(project, github, server.url, "{id: mac, platform: macos-arm64, artifacts: archive}")
    project.git(*project.crossdock("tag").splitlines()[-1].split()[1:])
    run = Run(github.bare, "refs/tags/b2", "push", tmp_path / "run", TOKEN)
    run.machines = {"macos-15": other_hosts.mac_python()}
    with pytest.raises(AssertionError, match="failed on host"):
        run.run()
    assert (list(run.finished), github.releases) == (["plan", "build"], [])
    assert "was never run" in project.crossdock("publish", "--github", expect=1)
