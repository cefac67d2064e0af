"""No credential reaches the build of a requirement, which uv starts in its own environment."""

import base64
import tarfile
import threading
import uuid
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from urllib.parse import urlsplit

import pytest
from tests.support.projects import Project

from crossdock.fetch import python_env

BACKEND = """\
import os, zipfile
def build_wheel(folder, config_settings=None, metadata_directory=None):
    with zipfile.ZipFile(f"{folder}/NAME-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("seen.txt", repr(os.environ))
        metadata = "Metadata-Version: 2.1\\nName: NAME\\nVersion: 1"
        wheel.writestr("NAME-1.dist-info/METADATA", metadata)
        wheel.writestr("NAME-1.dist-info/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true")
        wheel.writestr("NAME-1.dist-info/RECORD", "")
    return "NAME-1-py3-none-any.whl"
"""
SYSTEM = '[build-system]\nrequires = []\nbuild-backend = "own"\nbackend-path = ["."]\n'


class Guarded(SimpleHTTPRequestHandler):
    def send_head(self):
        """It is also a proxy, for itself alone."""
        header = "Proxy-Authorization" if self.path.startswith("http:") else "Authorization"
        if self.headers[header] == f"Basic {base64.b64encode(b'me:planted').decode()}":
            self.path = urlsplit(self.path).path
            return super().send_head()
        return self.send_error(401)


@pytest.mark.parametrize(
    "form", ["in the address", "by the index's name", "of a proxy", "of a proxy, UV_NO_CONFIG"]
)
def test_an_sdist_is_fetched_with_the_password_and_built_without_it(tmp_path, monkeypatch, form):
    name, source = f"only{uuid.uuid4().hex}", Project(tmp_path / "source")
    source.write("own.py", BACKEND.replace("NAME", name))
    source.write("pyproject.toml", f'{SYSTEM}[project]\nname = "{name}"\nversion = "1"\n')
    (tmp_path / name).mkdir()
    with tarfile.open(tmp_path / name / f"{name}-1.tar.gz", "w:gz") as sdist:
        sdist.add(source.root, f"{name}-1")
    server = HTTPServer(("127.0.0.1", 0), partial(Guarded, directory=tmp_path))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    host = f"127.0.0.1:{server.server_port}"
    named = {"UV_INDEX_OWN_USERNAME": "me", "UV_INDEX_OWN_PASSWORD": "planted"}
    index = f"http://me:planted@{host}" if form == "in the address" else f"own=http://{host}"
    if "proxy" in form:
        named, index = {"http_proxy": f"http://me:planted@{host}", "no_proxy": ""}, f"http://{host}"
    named |= {"UV_NO_CONFIG": "1"} if "UV_NO_CONFIG" in form else {}
    secrets = dict.fromkeys(
        ("GITHUB_TOKEN", "TWINE_PASSWORD", "UV_PUBLISH_TOKEN", "ANY"), "planted"
    )
    for variable, value in (named | secrets | {"UV_DEFAULT_INDEX": index}).items():
        monkeypatch.setenv(variable, value)
    monkeypatch.setenv("CROSSDOCK_CACHE", str(tmp_path / "cache"))
    try:
        python = python_env.environment([name])
    finally:
        server.shutdown()
        server.server_close()
    seen = next(python.parents[1].rglob("seen.txt")).read_text()
    assert host in seen
    assert "planted" not in seen
