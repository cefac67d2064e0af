"""A double of GitHub Pages for acme/demo: its settings, its deployments and the site itself."""

import json
import re
from itertools import count

from tests.support import releases
from tests.support.loopback import Reply

REQUEST_TOKEN, ID_TOKEN = "planted-request-token", "planted.identity.token"
ROUTES = {
    ("GET", "/pages"): "read_settings",
    ("POST", "/pages/deployments"): "deploy",
    ("GET", "/pages/deployments/{pages_deployment_id}"): "read_status",
    ("GET", "/deployments"): "list_jobs",
    ("GET", "/deployments/{deployment_id}/statuses"): "list_states",
    ("GET", "/actions/runs/{run_id}"): "read_run",
    ("POST", "/git/trees"): "create_tree",
    ("POST", "/git/commits"): "create_commit",
    ("POST", "/git/refs"): "create_ref",
    ("PATCH", "/git/refs/{ref}"): "move_ref",
}
RELEASE_WORKFLOW = ".github/workflows/release.yml"
_NOT_FOUND = Reply(404, {"message": "Not Found"})
_ids = count(1)


class Pages:
    def __init__(self, github):
        self._github = github
        self.source = "workflow"  # or "legacy" for a branch, or None where Pages is off
        self.public = True
        self.served = {}  # the site's files, by path
        self.failures = 0  # how many deployments are still to fail
        self._artifacts, self._statuses, self._jobs = {}, {}, {}

    def store(self, folder):
        """The id of a new artifact."""
        number, paths = next(_ids), filter(lambda path: path.is_file(), folder.rglob("*"))
        self._artifacts[number] = {str(p.relative_to(folder)): p.read_bytes() for p in paths}
        return number

    def record_job(self, ref, workflow=RELEASE_WORKFLOW, state="success"):
        """Any job with the environment counts as a deployment, whatever its steps did."""
        number, sha = next(_ids), self._github.git("rev-parse", f"{ref}^{{commit}}")
        self._jobs[number] = {"id": number, "ref": ref, "sha": sha, "path": workflow}
        self._jobs[number]["state"] = state

    def start(self, commit, artifact):
        """A deployment is its commit: a second one reports success, and is never served."""
        if self._statuses.get(commit) != "succeed":
            self._statuses[commit] = "deployment_failed" if self.failures else "succeed"
            self.served = self.served if self.failures else self._artifacts[artifact]
            self.failures = max(self.failures - 1, 0)
        return self._statuses[commit]

    def answer(self, request):
        """For what lies outside the API."""
        if request.path == "/identity":
            known = request.headers["Authorization"] == f"Bearer {REQUEST_TOKEN}"
            return Reply(200, {"value": ID_TOKEN}) if known else Reply(401)
        if found := re.fullmatch(r"/site/(.*)", request.path):
            content = self.served.get(re.sub(r"(^|/)$", r"\1index.html", found[1]))
            if not self.public:
                return Reply(200, b"<title>Sign in to GitHub</title>")
            return Reply(404) if content is None else Reply(200, content)
        return None

    def identity_variables(self):
        return {
            "ACTIONS_ID_TOKEN_REQUEST_URL": f"{self._github.base}/identity?api-version=2.0",
            "ACTIONS_ID_TOKEN_REQUEST_TOKEN": REQUEST_TOKEN,
        }

    def read_settings(self, request):
        url = f"{self._github.base}/site/"
        fixed = {"url": url, "html_url": url, "status": None, "cname": None, "custom_404": False}
        body = fixed | {"build_type": self.source, "public": self.public}
        return Reply(200, body) if self.source else _NOT_FOUND

    def deploy(self, request):
        sent = json.loads(request.body)
        commit = sent["pages_build_version"]
        if sent["oidc_token"] != ID_TOKEN or sent["artifact_id"] not in self._artifacts:
            return Reply(400, {"message": f"Invalid deployment: {sent}"})
        # GitHub's guide says that any unique string will do, but it must be a commit.
        if not self.source or not self._github.git("for-each-ref", "--contains", commit):
            return _NOT_FOUND
        self.start(commit, sent["artifact_id"])
        url = f"{self._github.base}/site/"
        return Reply(200, {"id": commit, "status_url": f"{url}{commit}", "page_url": url})

    def read_status(self, request, commit):
        return Reply(200, {"status": self._statuses[commit]})

    def list_jobs(self, request):
        return Reply(
            200, [{k: job[k] for k in ("id", "ref", "sha")} for job in self._jobs.values()]
        )

    def list_states(self, request, number):
        log = f"{self._github.base}/acme/demo/actions/runs/{number}/job/1"
        states = (self._jobs[int(number)]["state"], "in_progress")
        return Reply(200, [{"state": state, "log_url": log} for state in states])

    def read_run(self, request, number):
        path = self._jobs[int(number)]["path"]
        return Reply(200, {"path": path}) if path else _NOT_FOUND

    def create_tree(self, request):
        lines = ""
        for entry in json.loads(request.body)["tree"]:
            blob = self._git("hash-object", "-w", "--stdin", stdin=entry["content"].encode())
            lines += f"{entry['mode']} {entry['type']} {blob}\t{entry['path']}\n"
        return Reply(201, {"sha": self._git("mktree", stdin=lines.encode())})

    def create_commit(self, request):
        sent = json.loads(request.body)
        return Reply(201, {"sha": self._git("commit-tree", "-m", sent["message"], sent["tree"])})

    def create_ref(self, request):
        sent = json.loads(request.body)
        if self._github.git("update-ref", sent["ref"], sent["sha"], "") is None:
            return Reply(422, {"message": "Reference already exists"})
        return Reply(201, {"ref": sent["ref"]})

    def move_ref(self, request, name):
        sent = json.loads(request.body)
        if not sent.get("force") or not self._github.git("rev-parse", "--verify", f"refs/{name}"):
            return Reply(422, {"message": "Update is not a fast forward"})
        self._git("update-ref", f"refs/{name}", sent["sha"])
        return Reply(200, {"ref": f"refs/{name}"})

    def _git(self, *arguments, stdin=None):
        return releases.git(self._github.bare, *arguments, stdin=stdin)
