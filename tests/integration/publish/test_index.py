"""Publishing through the real twine to a real pypiserver."""

import base64
import json
import re
import ssl
import sys

import pytest
import trustme
import twine.repository
import twine.utils
from tests.support.loopback import Reply, Server
from tests.support.projects import shell
from tests.support.publishing import INDEX_PASSWORD, INDEX_USER, REFUSALS, shipped

from crossdock.publish.index_server import IndexServer

WHEEL, SDIST = "demo-0.1.2-py3-none-any.whl", "demo-0.1.2.tar.gz"


@pytest.fixture
def built(demo):
    demo.build()


def sent(server):
    found = (re.search(rb'filename="(.*?)"', request.body) for request in server.writes)
    return [match[1].decode() for match in found if match]


def pip_installs(index_url, target):
    options = ["--quiet", "--no-cache-dir", "--only-binary=:all:", "--index-url", index_url]
    shell(sys.executable, "-m", "pip", "--isolated", "install", *options, "-t", target, "demo")
    return (target / "demo.py").read_text()


def test_pip_installs_what_was_published(demo, index, crossdock, tmp_path):
    hashes = shipped(demo.build())
    crossdock("publish", "--index", index.url)
    assert index.hashes() == {name: hashes[name] for name in (WHEEL, SDIST)}
    assert "0.1.2" in pip_installs(f"{index.url}/simple/", tmp_path / "site")
    assert "already had" in crossdock("publish", "--index", index.url)


def test_the_draft_then_wheels_then_the_sdist_then_the_switch(demo, server, crossdock):
    folder = demo.build()
    crossdock("publish", "--index", server.url, "--github")
    assert sent(server) == [WHEEL, SDIST]
    kinds = ["index" if request.path == "/" else request.method for request in server.writes]
    assert kinds == ["POST", *["POST"] * len(shipped(folder)), "index", "index", "PATCH"]


def test_a_failure_at_the_index_leaves_github_invisible(demo, github, index, server, crossdock):
    demo.build()
    index.is_private, index.password = False, "another"
    assert "TWINE_PASSWORD" in crossdock("publish", "--index", server.url, "--github", expect=1)
    assert github.releases[0].draft


@pytest.mark.parametrize(
    ("status", "reason", "advice"),
    [
        (400, "'Topic :: <Nope>' is not a valid classifier.", None),
        (403, "The user 'me' isn't allowed to upload to project 'demo'.", None),
        (409, "The repository takes no snapshots.", None),
        (400, "File already exists.", "--simple-url"),
        (403, "Invalid or non-existent authentication information.", "TWINE_USERNAME"),
        (403, "", "TWINE_USERNAME"),
    ],
)
def test_an_indexs_reason_is_shown(built, server, crossdock, status, reason, advice):
    for refuse in REFUSALS.values():
        refusal = refuse(status, reason)
        server.fault = lambda _, request, answer, no=refusal: no if request.body else Reply(404)
        printed = crossdock("publish", "--index", server.url, expect=1)
        assert not reason or printed.count(reason) == 1
        assert re.findall("--simple-url|TWINE_USERNAME", printed) == [advice] * bool(advice)
        assert not re.search("[{}]|</", printed)


def test_a_reason_holds_no_secret_and_no_terminal_code(built, server, crossdock):
    def echo(number, request, answer):
        said = f"\x1b[2J{request.headers['Authorization']} is {INDEX_PASSWORD} {'long ' * 999}"
        return REFUSALS["pypi"](400, said) if request.body else Reply(404)

    server.fault = echo
    printed = crossdock("publish", "--index", server.url, expect=1)
    assert "Basic *** is *** long" in printed
    assert "\x1b" not in printed
    assert len(printed) < 1000


def test_the_reason_for_refusing_a_page_is_shown(built, server, crossdock):
    server.fault = lambda *_: REFUSALS["artifactory"](400, "The repository is offline.")
    printed = crossdock("publish", "--index", server.url, expect=2)
    assert printed.endswith("400 The repository is offline.\n")


@pytest.mark.parametrize("hashes", ["sha256", "none"])
def test_it_resumes_by_hash(demo, index, server, crossdock, hashes):
    def drop_hashes(number, request, answer):
        reply = answer(request)
        if request.path.startswith("/simple/"):
            reply.body = re.sub(rb"#sha256=\w+", b"", reply.body)
        return reply

    server.fault = drop_hashes if hashes == "none" else None
    index.put(demo.build(wheel={"code": "# other"}) / WHEEL)
    folder = demo.build()
    printed = crossdock("publish", "--index", server.url, "--github", expect=1)
    assert WHEEL in printed.partition("different bytes")[2]
    assert not server.writes
    index.put(folder / WHEEL)
    crossdock("publish", "--index", server.url)
    assert sent(server) == [SDIST]


def test_pages_elsewhere_get_no_credentials(demo, index, server, crossdock):
    index.put(demo.build() / WHEEL)
    index.is_private = False
    with Server(index.answer) as pages:
        crossdock("publish", "--index", server.url, "--simple-url", f"{pages.url}/simple")
    assert sent(server) == [SDIST]
    assert [request.headers["Authorization"] for request in pages.log] == [None]


def test_a_redirect_to_another_index_is_not_followed(demo, server, crossdock):
    demo.build()
    with Server(lambda request: Reply(200)) as other:
        away = Reply(303, headers={"Location": f"{other.url}/simple/demo/"})
        server.fault = lambda _, request, answer: answer(request) if request.body else away
        crossdock("publish", "--index", server.url)
    assert sent(server) == [WHEEL, SDIST]
    assert not other.log


def test_pypis_rules_come_before_any_upload(demo, index, server, crossdock):
    demo.build(wheel={"platform": "linux_riscv64"})
    printed = crossdock("publish", "--index", server.url, "--github", expect=2)
    assert "has the platform tag linux_riscv64" in printed
    assert not server.writes
    crossdock("publish", "--index", server.url, "--no-pypi-rules")
    assert len(index.hashes()) == 2


def test_a_row_can_be_kept_to_github(demo, github, server, crossdock):
    folder = demo.build(wheel={"platform": "linux_riscv64"}, on_index=False)
    crossdock("publish", "--index", server.url, "--github")
    assert sent(server) == [SDIST]
    assert github.releases[0].hashes() == shipped(folder)


def test_a_server_from_pypirc(demo, server, crossdock, monkeypatch, tmp_path):
    demo.build()
    monkeypatch.delenv("TWINE_USERNAME")
    monkeypatch.delenv("TWINE_PASSWORD")
    (tmp_path / ".pypirc").write_text(
        f"[distutils]\nindex-servers = ours\n[ours]\nrepository = {server.url}\n"
        f"username = {INDEX_USER}\npassword = {INDEX_PASSWORD}\n"
    )
    assert "--index must be" in crossdock("publish", "--index", "theirs", expect=2)
    assert "--index must be" in crossdock("publish", "--index", "", expect=2)
    crossdock("publish", "--index", "ours")
    assert sent(server) == [WHEEL, SDIST]


@pytest.mark.usefixtures("loopback_only")
def test_the_name_pypi_means_twines_own_address():
    assert IndexServer("PyPI", None, dry_run=True).url == twine.utils.DEFAULT_REPOSITORY


def test_trusted_publishing(demo, index, crossdock, monkeypatch, tmp_path):
    """twine is told that PyPI is on loopback, where it also finds the runner's token service."""
    demo.build()
    index.user, index.password, index.is_private = "__token__", "pypi-minted", False
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    claims = base64.urlsafe_b64encode(b'{"aud": "pypi"}').decode().rstrip("=")
    identity = f"e30.{claims}.signature"

    def pypi(request):
        if request.path == "/_/oidc/audience":
            return Reply(200, {"audience": "pypi"})
        if request.path == "/_/oidc/mint-token" and json.loads(request.body)["token"] == identity:
            return Reply(200, {"success": True, "token": index.password})
        return index.answer(request)

    with Server(pypi, tls) as server, Server(lambda _: Reply(200, {"value": identity})) as runner:
        monkeypatch.setattr(twine.utils, "DEFAULT_REPOSITORY", f"{server.url}/legacy/")
        monkeypatch.setattr(twine.repository, "WAREHOUSE_WEB", f"{server.url}/")
        environment = {
            "REQUESTS_CA_BUNDLE": str(tmp_path / "ca.pem"),
            "GITHUB_ACTIONS": "true",
            "ACTIONS_ID_TOKEN_REQUEST_URL": f"{runner.url}/token",
            "ACTIONS_ID_TOKEN_REQUEST_TOKEN": "request-token",
            "TWINE_USERNAME": "",
            "TWINE_PASSWORD": "",
        }
        for name, value in environment.items():
            monkeypatch.setenv(name, value)
        crossdock("publish", "--index", "pypi", "--dry-run")
        assert not runner.log
        printed = crossdock("publish", "--index", "pypi")
    assert index.hashes().keys() == {WHEEL, SDIST}
    assert runner.log[0].query == {"audience": "pypi"}
    assert index.password not in printed


@pytest.mark.parametrize("digests", [True, False])
def test_pip_installs_from_the_index_of_github_assets(demo, github, crossdock, tmp_path, digests):
    github.digests = digests
    foreign = github.add("v0.0.1")
    for name in ("demo-0.0.1-py3-none-any.whl", "demo-0.0.1.tar.gz", "demo-cuda-12.8.tar.gz"):
        foreign.put(name, b"made by another tool")
    github.add("b9", draft=True).put("demo-0.1.9-py3-none-any.whl", b"draft")
    for branch in ("main", "side"):
        demo.git("switch", "--quiet", "--force-create", branch)
        demo.commit()
        demo.push(branch)
        demo.build()
        crossdock("publish", "--github")
    assert "lists 4 files" in crossdock("pages", tmp_path / "pages")
    assert "/releases/download/b3/demo-0.1.3-" in (tmp_path / "pages/index.html").read_text()
    page = (tmp_path / "pages/simple/demo/index.html").read_text()
    assert page.count('data-requires-python="&gt;=3.10"') == 2
    assert f"#sha256={foreign.hashes()['demo-0.0.1.tar.gz']}" in page
    assert "'0.1.3'" in pip_installs((tmp_path / "pages/simple").as_uri(), tmp_path / "site")


def test_the_pip_command_in_the_notes_works(demo, github, crossdock, tmp_path):
    demo.build()
    crossdock("publish", "--github")
    command = re.search(r"```sh\n(pip .*?)```", github.releases[0].body, re.DOTALL)[1]
    shell(sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv")
    pip = f'pip() {{ "{sys.executable}" -m pip --isolated --python "{tmp_path}/venv" "$@"; }}'
    shell("sh", "-c", f"{pip}\n{command}")
    assert "0.1.2" in shell(tmp_path / "venv/bin/python", "-c", "import demo; print(demo.VERSION)")
