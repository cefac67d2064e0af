"""Deploying a workflow's artifact to GitHub Pages.

Pages knows a deployment by a commit, and reports success for a second one of that commit without
serving it. actions/deploy-pages can only name the run's commit, which two tags may share. So each
deployment here gets a commit of its own, and counts only once the site serves it.
"""

import os
import uuid
from collections.abc import Callable
from pathlib import Path

import requests

from crossdock.publish import network
from crossdock.publish.github_api import GitHubApi, find_hosting, find_token
from crossdock.publish.pages import STAMP
from crossdock.publish.pages_site import PagesSite
from crossdock.support import activity
from crossdock.support.errors import CrossdockError, InputError

_REF = "crossdock/pages"  # neither a branch nor a tag, so no clone gets it and no workflow starts
_FAILED = (
    "deployment_failed",
    "deployment_content_failed",
    "deployment_cancelled",
    "deployment_lost",
)
_PAUSE, _LOOKS = 5, 132  # a little over the ten minutes for which Pages caches a file
_VARIABLES = ("ACTIONS_ID_TOKEN_REQUEST_URL", "ACTIONS_ID_TOKEN_REQUEST_TOKEN", "GITHUB_SHA")


def deploy(root: Path, folder: Path, artifact: int) -> str:
    """Deploy the artifact that was made of `folder`. Returns the site's address."""
    identity_url, request_token, runs_commit = (os.environ.get(name, "") for name in _VARIABLES)
    if not (identity_url and request_token and runs_commit):
        raise InputError("--deploy works only in a GitHub Actions job that has id-token: write")
    if not (folder / STAMP).is_file():
        raise InputError(f"{folder} holds no site; run `crossdock pages {folder}` first")
    stamp, api = (folder / STAMP).read_bytes(), GitHubApi(find_hosting(root), find_token())
    site = PagesSite(api, root)
    # A job may be run again long after the one that first asked.
    if obstacle := site.obstacle():
        raise CrossdockError(obstacle)
    commit = _new_commit(api) or runs_commit
    identity = _identity_token(identity_url, request_token)
    fields = {"artifact_id": artifact, "pages_build_version": commit, "oidc_token": identity}
    started = api.send("deploy to Pages", "POST", "pages/deployments", fields, secret=identity)
    _wait(lambda: _has_succeeded(api, started.get("id") or commit), "Pages did not finish")
    if site.is_public:
        _wait(lambda: site.read(STAMP) == stamp, f"{site.url} does not serve the new site")
    return site.url


def _new_commit(api: GitHubApi) -> str | None:
    what, text = "make a commit for Pages", f"Pages deployment {uuid.uuid4()}\n"
    entry = {"path": STAMP, "mode": "100644", "type": "blob", "content": text}
    try:
        tree = api.send(what, "POST", "git/trees", {"tree": [entry]})["sha"]
        commit = str(api.send(what, "POST", "git/commits", {"message": text, "tree": tree})["sha"])
        if api.get(what, f"git/ref/{_REF}"):
            api.send(what, "PATCH", f"git/refs/{_REF}", {"sha": commit, "force": True})
        else:
            api.send(what, "POST", "git/refs", {"sha": commit, "ref": f"refs/{_REF}"})
    except network.RequestError as error:
        if error.may_pass:
            raise
        activity.step(f"{error}; using the run's own, which works if it was never deployed")
        return None
    return commit


def _identity_token(url: str, request_token: str) -> str:
    def fetch() -> str:
        headers = {"Authorization": f"Bearer {request_token}"}
        response = requests.get(url, headers=headers, timeout=network.TIMEOUTS)
        return str(network.checked(response).json()["value"])

    return network.Patience([request_token])("get the job's identity token", fetch)


def _has_succeeded(api: GitHubApi, deployment: str) -> bool:
    status = (api.get("follow the deployment", f"pages/deployments/{deployment}") or {}).get(
        "status"
    )
    if status in _FAILED:
        raise CrossdockError(f"Pages reports {status}; run this job again")
    return status == "succeed"


def _wait(is_done: Callable[[], bool], failure: str) -> None:
    for _ in range(_LOOKS):
        if is_done():
            return
        network.wait(_PAUSE)
    raise CrossdockError(f"{failure} within {_PAUSE * _LOOKS // 60} minutes; run this job again")
