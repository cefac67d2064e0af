"""A double of GitHub's releases for acme/demo, with the traps of the real one.

Its commits and tags are those of a real bare repository.
"""

import hashlib
import json
import re
import subprocess
from dataclasses import dataclass, field
from itertools import count

from tests.support import github_shapes as shapes
from tests.support import pages
from tests.support.loopback import Reply

TOKEN = "ghp_planted0token0of0the0double"
REPOSITORY = "/repos/{owner}/{repo}"
ROUTES = {
    ("GET", ""): "read_repository",
    ("GET", "/git/ref/{ref}"): "read_ref",
    ("GET", "/git/tags/{tag_sha}"): "read_tag",
    ("GET", "/compare/{basehead}"): "compare",
    ("GET", "/releases"): "list_releases",
    ("POST", "/releases"): "create",
    ("GET", "/releases/latest"): "read_latest",
    ("GET", "/releases/assets/{asset_id}"): "download",
    ("DELETE", "/releases/assets/{asset_id}"): "delete_asset",
    ("GET", "/releases/{release_id}/assets"): "list_assets",
    ("POST", "/releases/{release_id}/assets"): "upload",
    ("GET", "/releases/{release_id}"): "read_release",
    ("PATCH", "/releases/{release_id}"): "edit",
    ("DELETE", "/releases/{release_id}"): "delete_release",
}
_ids = count(1)


@dataclass
class StoredAsset:
    name: str
    content: bytes = b""
    state: str = "uploaded"
    size: int = 0
    sha256: str = ""
    id: int = field(default_factory=lambda: next(_ids))


@dataclass
class StoredRelease:
    tag_name: str
    name: str | None = None
    body: str | None = None
    draft: bool = False
    prerelease: bool = False
    target_commitish: str = "main"
    assets: dict = field(default_factory=dict)
    id: int = field(default_factory=lambda: next(_ids))

    @property
    def slug(self):
        return f"untagged-{self.id}" if self.draft else self.tag_name

    def put(self, name, content):
        digest = hashlib.sha256(content).hexdigest()
        self.assets[name] = StoredAsset(name, content, size=len(content), sha256=digest)

    def hashes(self):
        return {name: asset.sha256 for name, asset in self.assets.items()}


class Refusal(Exception):
    def __init__(self, status, message, **more):
        self.reply = Reply(status, shapes.error(message, **more))


def _invalid(resource, name, code):
    errors = [{"resource": resource, "field": name, "code": code}]
    return Refusal(422, "Validation Failed", errors=errors)


class GitHub:
    def __init__(self, bare):
        self.bare = bare
        self.base = None  # the server's address, once it has one
        self.releases = []  # the last made comes first
        self.latest = None
        self.token = TOKEN
        self.push = self.digests = True
        self.archived = self.immutable = False
        self.list_lag = 0  # how many lists leave a new draft out
        self.exchanges = []  # (method, route, request, reply)
        self.pages = pages.Pages(self)
        self._unlisted = {}

    def add(self, tag, **fields):
        self.releases.insert(0, StoredRelease(tag, **fields))
        if not self.releases[0].draft and not self.releases[0].prerelease:
            self.latest = self.releases[0]
        return self.releases[0]

    def git(self, *arguments):
        done = subprocess.run(["git", "-C", self.bare, *arguments], capture_output=True, text=True)
        return None if done.returncode else done.stdout.strip()

    def answer(self, request):
        if found := re.fullmatch(r"/acme/demo/releases/download/([^/]+)/(.+)", request.path):
            public = [r for r in self.releases if r.tag_name == found[1] and not r.draft]
            asset = public[0].assets.get(found[2]) if public else None
            return Reply(200, asset.content) if asset else Reply(404)
        if found := re.fullmatch(r"/storage/(\d+)", request.path):
            return Reply(200, self._asset(found[1])[1].content)
        if reply := self.pages.answer(request):
            return reply
        for (method, route), name in (ROUTES | pages.ROUTES).items():
            root = "/uploads" if name == "upload" else "/api/v3"
            pattern = f"{root}/repos/acme/demo" + re.sub(r"\{\w+\}", "(.+)", route)
            if method == request.method and (found := re.fullmatch(pattern, request.path)):
                try:
                    self._authorise(request)
                    owner = self if (method, route) in ROUTES else self.pages
                    reply = getattr(owner, name)(request, *found.groups())
                except Refusal as refusal:
                    reply = refusal.reply
                self.exchanges.append((method, route, request, reply))
                return reply
        return Refusal(404, "Not Found").reply

    def leave_stub(self, request):
        if found := re.fullmatch(r"/uploads/.*/releases/(\d+)/assets", request.path):
            name = request.query["name"]
            self._release(found[1]).assets.setdefault(name, StoredAsset(name, state="starter"))
        return bool(found)

    def read_repository(self, request):
        body = shapes.repository(self._url, push=self.push, archived=self.archived)
        if request.headers["X-GitHub-Api-Version"] != "2022-11-28":
            del body["has_downloads"]
        return Reply(200, body)

    def read_ref(self, request, name):
        line = self.git("for-each-ref", "--format=%(objecttype) %(objectname)", f"refs/{name}")
        return Reply(200, shapes.reference(self._url, f"refs/{name}", *_found(line).split()))

    def read_tag(self, request, sha):
        return Reply(200, shapes.tag(self._url, sha, self.git("rev-parse", f"{sha}^{{commit}}")))

    def compare(self, request, span):
        counts = _found(self.git("rev-list", "--left-right", "--count", span)).split()
        behind, ahead = (number != "0" for number in counts)
        status = ("identical", "ahead", "behind", "diverged")[2 * behind + ahead]
        return Reply(200, shapes.comparison(self._url, status, "0" * 40))

    def list_releases(self, request):
        hidden = {number for number, lists in self._unlisted.items() if lists > 0}
        self._unlisted = {number: self._unlisted[number] - 1 for number in hidden}
        sees_drafts = request.headers["Authorization"]
        shown = [r for r in self.releases if r.id not in hidden and (sees_drafts or not r.draft)]
        # No order is promised. This one has been seen: it puts b99 before b100.
        shown.sort(key=lambda release: release.tag_name, reverse=True)
        return self._page(request, shown, self._release_json)

    def create(self, request):
        release = StoredRelease("", draft=True)
        self._apply(release, {"draft": False} | json.loads(request.body))
        self.releases.insert(0, release)
        self._unlisted[release.id] = self.list_lag
        return Reply(201, self._release_json(release))

    def read_latest(self, request):
        return Reply(200, self._release_json(_found(self.latest)))

    def read_release(self, request, number):
        return Reply(200, self._release_json(self._release(number)))

    def edit(self, request, number):
        release, fields = self._release(number), json.loads(request.body)
        if release.draft:
            fields.setdefault("tag_name", f"untagged-{release.id}")
        elif self.immutable:
            raise _invalid("Release", "tag_name", "custom")
        self._apply(release, fields)
        return Reply(200, self._release_json(release))

    def delete_release(self, request, number):
        self.releases.remove(self._release(number))
        return Reply(204)

    def list_assets(self, request, number):
        release = self._release(number)
        return self._page(request, [*release.assets.values()], self._asset_json(release))

    def upload(self, request, number):
        release = self._release(number)
        name = re.sub(r"[^\w.+-]", ".", request.query["name"]).strip(".")
        if name in release.assets:
            raise _invalid("ReleaseAsset", "name", "already_exists")
        frozen = self.immutable and not release.draft
        if frozen or not request.size or not request.headers["Content-Type"]:
            raise _invalid("ReleaseAsset", "size", "custom")
        asset = StoredAsset(name, request.body, size=request.size, sha256=request.sha256)
        release.assets[name] = asset
        return Reply(201, self._asset_json(release)(asset))

    def download(self, request, number):
        release, asset = self._asset(number)
        if request.headers["Accept"] != "application/octet-stream":
            return Reply(200, self._asset_json(release)(asset))
        return Reply(302, headers={"Location": f"{self.base}/storage/{number}"})

    def delete_asset(self, request, number):
        release, asset = self._asset(number)
        del release.assets[asset.name]
        return Reply(204)

    def _authorise(self, request):
        given = request.headers["Authorization"]
        if given != f"token {self.token}" and (given or request.method != "GET"):
            raise Refusal(401, "Bad credentials")

    def _apply(self, release, fields):
        if len(fields.get("body") or "") > 125_000:
            raise _invalid("Release", "body", "custom")
        make_latest = fields.pop("make_latest", "true")
        was_draft = release.draft
        vars(release).update(fields)
        if was_draft and not release.draft:
            # This fails, as it should, if the tag exists.
            self.git("tag", release.tag_name, release.target_commitish)
            if make_latest == "true" and not release.prerelease:
                self.latest = release

    def _page(self, request, items, as_json):
        size = min(int(request.query.get("per_page", 30)), 100)
        page = int(request.query.get("page", 1))
        following = f'<{self.base}{request.path}?per_page={size}&page={page + 1}>; rel="next"'
        headers = {"Link": following} if len(items) > page * size else {}
        return Reply(200, [*map(as_json, items[(page - 1) * size : page * size])], headers)

    def _release(self, number):
        return _found(next((r for r in self.releases if r.id == int(number)), None))

    def _asset(self, number):
        pairs = ((r, asset) for r in self.releases for asset in r.assets.values())
        return _found(next((pair for pair in pairs if pair[1].id == int(number)), None))

    @property
    def _url(self):
        return f"{self.base}/api/v3/repos/acme/demo"

    def _asset_json(self, release):
        web = f"{self.base}/acme/demo"
        return lambda asset: shapes.asset(self._url, web, release, asset, digests=self.digests)

    def _release_json(self, release):
        assets = [*map(self._asset_json(release), release.assets.values())]
        web, uploads = f"{self.base}/acme/demo", f"{self.base}/uploads/repos/acme/demo"
        return shapes.release(self._url, web, uploads, release, assets, immutable=self.immutable)


def _found(value):
    if not value:
        raise Refusal(404, "Not Found")
    return value
