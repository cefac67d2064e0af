import socket
import subprocess
import sys
import time

import pytest
from tests.support import publishing
from tests.support.github import TOKEN, GitHub
from tests.support.loopback import Reply, Server
from tests.support.projects import shell

from crossdock.publish import network


@pytest.fixture(scope="session")
def dead_end():
    """A proxy that forwards nothing, for processes that a test starts."""
    with Server(lambda request: Reply(502)) as server:
        variables = {"http_proxy": server.url, "https_proxy": server.url, "no_proxy": "127.0.0.1"}
        yield variables | {name.upper(): value for name, value in variables.items()}


@pytest.fixture(autouse=True)
def _no_stored_credentials(monkeypatch, tmp_path):
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.null.Keyring")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))


@pytest.fixture
def loopback_only(monkeypatch, dead_end, tmp_path):
    """Neither twine nor github3.py can reach its default host, or read the user's .pypirc."""
    resolve = socket.getaddrinfo

    def guarded(host, *arguments, **options):
        assert host == "127.0.0.1", f"a test tried to reach {host}"
        return resolve(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", guarded)
    for name, value in (dead_end | {"HOME": str(tmp_path)}).items():
        monkeypatch.setenv(name, value)


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The pauses between tries, which are noted and not taken."""
    noted = []
    monkeypatch.setattr(network, "wait", noted.append)
    return noted


@pytest.fixture(scope="session")
def pypiserver(tmp_path_factory):
    folder = tmp_path_factory.mktemp("packages")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = ["-i", "127.0.0.1", "-p", str(port), "-a", ".", "-P", ".", "--disable-fallback"]
    command = [sys.executable, "-m", "pypiserver", "run", *options, folder]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            for _ in range(1200):
                with socket.socket() as probe:
                    if not probe.connect_ex(("127.0.0.1", port)):
                        break
                time.sleep(0.05)
            yield f"http://127.0.0.1:{port}", folder
        finally:
            server.terminate()


@pytest.fixture
def index(pypiserver, monkeypatch):
    index = publishing.Index(*pypiserver)
    index.clear()
    monkeypatch.setenv("TWINE_USERNAME", publishing.INDEX_USER)
    monkeypatch.setenv("TWINE_PASSWORD", publishing.INDEX_PASSWORD)
    return index


@pytest.fixture
def github(tmp_path):
    shell("git", "init", "--quiet", "--bare", "--initial-branch=main", tmp_path / "bare")
    return GitHub(tmp_path / "bare")


@pytest.fixture
def server(github, index, monkeypatch):
    """GitHub and the index at one address, so that their requests form one sequence."""

    def answer(request):
        is_index = request.path == "/" or request.path.startswith(("/simple/", "/packages/"))
        return (index if is_index else github).answer(request)

    with Server(answer) as server:
        github.base = server.url
        monkeypatch.setenv("GITHUB_API_URL", f"{server.url}/api/v3")
        monkeypatch.setenv("GITHUB_REPOSITORY", "acme/demo")
        monkeypatch.setenv("GITHUB_TOKEN", TOKEN)
        yield server


@pytest.fixture
def demo(tmp_path, monkeypatch, server, loopback_only):
    """The working folder: a project at b2, pushed to the double."""
    demo = publishing.Demo.create(tmp_path / "demo")
    demo.push()
    monkeypatch.chdir(demo.root)
    return demo


@pytest.fixture
def crossdock(capsys, loopback_only):
    return publishing.runner(capsys)
