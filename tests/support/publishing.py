"""A project with a finished release, and the places it is published to."""

import base64
import html
import http.client
import shutil
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from tests.support import releases
from tests.support.loopback import Reply
from tests.support.projects import Project

from crossdock import cli
from crossdock.manifest import NOTES
from crossdock.plan import make_plan
from crossdock.release import output
from crossdock.support import files

INDEX_USER, INDEX_PASSWORD = "uploader", "planted-index-password"
MATRIX = """\
name: demo
defaults: {platform: any, version-file: VERSION}
groups:
  - name: All
    targets:
      - {id: sdist, artifacts: sdist}
      - {id: pure, artifacts: wheel}
      - {id: later, artifacts: wheel, disabled: not yet}
"""


class Demo(Project):
    """Its files are made up, so that no test of publishing waits for a compiler."""

    @classmethod
    def create(cls, root):
        demo = cls(releases.checkout(root, "Start"))
        demo.write("matrix.yaml", MATRIX)
        demo.write("VERSION", "0.1.0\n")
        demo.write("pyproject.toml", '[project]\nname = "demo"\ndynamic = ["version"]\n')
        demo.commit("Add the project")
        return demo

    def plan(self, tag=None):
        return make_plan(self.root / "matrix.yaml", tag)

    def build(self, tag=None, *, more=None, how="native", wheel=None, sdist=None, **row_fields):
        """`more(folder)` makes further assets for the row `pure`. `sdist` is for the other row."""
        plan = self.plan(tag)
        empty, made = plan.empty_manifest("source"), files.fresh_folder(self.root.parent / "made")
        assets = [releases.wheel(made, **{"version": plan.version} | (wheel or {}))]
        assets += more(made) if more else [releases.archive(made, f"demo-{plan.tag}-bin.tar.gz")]
        source = releases.sdist(made, plan.version)
        rows = {
            "sdist": releases.row("sdist", source, group="All", **sdist or {}),
            "pure": releases.row("pure", *assets, group="All", how=how, **row_fields),
        }
        manifest = empty.model_copy(update={"targets": empty.targets | rows})
        output.write_release(plan.out / plan.tag, self.root, manifest, defaultdict(lambda: made))
        return plan.out / plan.tag

    def push(self, *refs):
        self.git("push", "--quiet", self.root.parent / "bare", *refs or ["main"])


def shipped(folder):
    """The hash of each file that a GitHub release of `folder` must have."""
    return {path.name: files.sha256(path) for path in folder.iterdir() if path.name != NOTES}


@dataclass
class Index:
    """A real pypiserver. `answer` is a front for it that asks for a password."""

    url: str
    folder: Path
    password: str = INDEX_PASSWORD
    user: str = INDEX_USER
    is_private: bool = True

    def hashes(self):
        return shipped(self.folder)

    def clear(self):
        for path in self.folder.iterdir():
            path.unlink()

    def put(self, path):
        shutil.copy(path, self.folder)

    def answer(self, request):
        wanted = "Basic " + base64.b64encode(f"{self.user}:{self.password}".encode()).decode()
        is_guarded = self.is_private or request.method != "GET"
        if is_guarded and request.headers["Authorization"] != wanted:
            return Reply(401)
        connection = http.client.HTTPConnection(urlsplit(self.url).netloc, timeout=30)
        headers = {"Content-Type": request.headers.get("Content-Type", "")}
        path = request.path if request.method == "GET" else "/"
        connection.request(request.method, path, request.body, headers)
        with connection.getresponse() as response:
            return Reply(response.status, response.read(), {"Content-Type": "text/html"})


def _pypis_refusal(status, reason):
    title, said = f"{status} {http.HTTPStatus(status).phrase}", html.escape(reason)
    stock = {
        400: "The server could not comply with the request since it is either malformed or "
        "otherwise incorrect.",
        403: "Access was denied to this resource.",
        409: "There was a conflict when trying to complete your request.",
    }[status]
    page = (
        f"<html>\n <head>\n  <title>{title}</title><style>p {{}}</style>\n </head>\n <body>\n"
        f"  <h1>{title}</h1>\n  {stock}<br/><br/>\n{said}\n\n </body>\n</html>"
    )
    return Reply(status, page.encode(), {"Content-Type": "text/html; charset=UTF-8"})


# How indexes say no. The status line holds only the stock phrase, as it does behind a proxy.
REFUSALS = {
    "pypi": _pypis_refusal,
    "artifactory": lambda code, why: Reply(code, {"errors": [{"status": code, "message": why}]}),
    "problem": lambda code, why: Reply(code, {"status": code, "detail": why}),
    "fields": lambda code, why: Reply(code, {"content": [why]}),
    "bare": lambda code, why: Reply(code, why.encode()),
}


def runner(capsys):
    def run(*arguments, expect=0):
        capsys.readouterr()
        status = cli.invoke([str(word) for word in arguments])
        printed = "".join(capsys.readouterr())
        assert status == expect, printed
        return printed

    return run
