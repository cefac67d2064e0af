"""Every secret here holds the word "planted", which must turn up nowhere."""

import gzip
import io
import zipfile

import pytest
from tests.support.github import TOKEN
from tests.support.github_shapes import error
from tests.support.loopback import Reply
from tests.support.publishing import INDEX_PASSWORD, INDEX_USER

from crossdock.support.cache import store

ORIGIN = "https://me:planted-origin@github.com/acme/demo.git"
# A build that tells all that it can see.
TELL_ALL = """
execute_process(COMMAND sh -c "env; cat .env; git remote -v; echo told-all"
                WORKING_DIRECTORY ${CMAKE_SOURCE_DIR} OUTPUT_VARIABLE seen)
message(STATUS "${seen}")
"""


def with_password(url, password=INDEX_PASSWORD):
    return url.replace("://", f"://{INDEX_USER}:{password}@")


def unpacked(path):
    content = path.read_bytes()
    if path.suffix == ".whl":
        with zipfile.ZipFile(io.BytesIO(content)) as wheel:
            return b"".join(map(wheel.read, wheel.namelist()))
    return gzip.decompress(content) if path.suffix == ".gz" else content


def test_none_reaches_a_log_a_build_or_an_artifact(project, github, server, tmp_path, request):
    rows = ("{id: x64, platform: linux-x64, smoke: {cpus: [host]}}",)
    project.set_rows(*rows, "{id: sdist, platform: any, artifacts: sdist}")
    project.write("CMakeLists.txt", (project.root / "CMakeLists.txt").read_text() + TELL_ALL)
    project.write(".gitignore", ".env\n")
    project.write(".env", "KEY=planted-ignored\n")
    project.commit()
    project.git("push", github.bare, "main")
    project.git("remote", "add", "origin", ORIGIN)
    cache = tmp_path / "cache"
    cache.mkdir()
    (cache / "tools").symlink_to(store.tools())
    env = {"CROSSDOCK_CACHE": str(cache), "DEPLOY_KEY": "planted-env", "GITHUB_REPOSITORY": ""}
    printed = project.crossdock("release", env=env)
    request.getfixturevalue("loopback_only")  # now that the tools are here
    printed += project.crossdock(
        "release", "--no-cache", "--github", "--index", with_password(server.url), env=env
    )

    assert not github.releases[0].draft
    paths = [*(project.root / "dist").rglob("*"), *(cache / "work").rglob("*")]
    seen = {str(path): unpacked(path) for path in paths if path.is_file()}
    seen |= {f"request {n}": sent.body for n, sent in enumerate(server.log)}
    seen["output"] = printed.encode()
    assert any(b"told-all\n" in content for name, content in seen.items() if name.endswith(".log"))
    assert [name for name, content in seen.items() if b"planted" in content] == []


@pytest.mark.parametrize("status", [None, 307, 400, 500])
def test_none_is_in_an_error(demo, server, crossdock, status):
    def echo(number, request, answer):
        if request.method == "GET":
            return answer(request)
        secret = INDEX_PASSWORD if request.path == "/" else TOKEN
        return status and Reply(status, error(f"you sent {secret}"), {"Location": "/elsewhere"})

    demo.git("remote", "add", "origin", ORIGIN)
    demo.build()
    server.fault = echo
    printed = crossdock("publish", "--github", expect=1)
    printed += crossdock("publish", "--index", with_password(server.url), expect=1)
    assert printed.count("error: cannot ") == 2
    assert "planted" not in printed


@pytest.mark.parametrize(
    "password", ["planted/slash", "planted space@x", "planted#hash", "planted€"]
)
def test_none_is_in_a_complaint_about_an_address(demo, server, crossdock, monkeypatch, password):
    demo.build()
    address = with_password(server.url, password)
    printed = crossdock("publish", "--index", address, expect=2)
    printed += crossdock("publish", "--index", address.removeprefix("http://"), expect=2)
    printed += crossdock("publish", "--index", f"{server.url}/?key={password}", expect=2)
    monkeypatch.setenv("GITHUB_API_URL", address)
    printed += crossdock("publish", "--github", expect=2)
    assert "planted" not in printed
