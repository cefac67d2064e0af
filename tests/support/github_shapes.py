"""The JSON of GitHub's replies. Every address in it leads back to the double."""

from urllib.parse import quote

TIME = "2027-01-01T00:00:00Z"
_USER_LINKS = """avatar events followers following gists html organizations received_events repos
    starred subscriptions"""
_REPOSITORY_LINKS = """archive assignees blobs branches clone collaborators comments commits compare
    contents contributors deployments downloads events forks git git_commits git_refs git_tags hooks
    html issue_comment issue_events issues keys labels languages merges milestones mirror
    notifications pulls releases ssh stargazers statuses subscribers subscription svn tags teams
    trees"""
_COUNTS = "forks network open_issues stargazers subscribers watchers"
_FEATURES = "discussions downloads issues pages projects wiki"


def _node(url, links=""):
    return {"url": url, "node_id": "node", **{f"{name}_url": url for name in links.split()}}


def user(url):
    account = {"id": 1, "login": "acme", "type": "User", "gravatar_id": "", "site_admin": False}
    return _node(url, _USER_LINKS) | account


def repository(url, *, push, archived):
    return {
        **_node(url, _REPOSITORY_LINKS),
        **{f"{name}_count": 0 for name in _COUNTS.split()},
        **{f"has_{name}": True for name in _FEATURES.split()},
        **dict.fromkeys(("forks", "open_issues", "watchers", "size"), 0),
        **dict.fromkeys(("description", "homepage", "language", "license")),
        **dict.fromkeys(("created_at", "updated_at", "pushed_at"), TIME),
        **dict.fromkeys(("private", "fork", "disabled"), False),
        "id": 1,
        "name": "demo",
        "full_name": "acme/demo",
        "owner": user(url),
        "archived": archived,
        "default_branch": "main",
        "permissions": {"admin": False, "pull": push, "push": push},
    }


def asset(url, web, release, stored, *, digests):
    return {
        **_node(f"{url}/releases/assets/{stored.id}"),
        "id": stored.id,
        "name": stored.name,
        "label": None,
        "state": stored.state,
        "size": stored.size,
        "digest": f"sha256:{stored.sha256}" if digests and stored.sha256 else None,
        "content_type": "application/octet-stream",
        "download_count": 0,
        "created_at": TIME,
        "updated_at": TIME,
        "uploader": user(url),
        "browser_download_url": f"{web}/releases/download/{release.slug}/{quote(stored.name)}",
    }


def release(url, web, uploads, stored, assets, *, immutable):
    own = f"releases/{stored.id}"
    return {
        **_node(f"{url}/{own}", "assets tarball zipball"),
        **{key: getattr(stored, key) for key in ("id", "tag_name", "name", "body", "draft")},
        "prerelease": stored.prerelease,
        "target_commitish": stored.target_commitish,
        "immutable": immutable and not stored.draft,
        "html_url": f"{web}/releases/tag/{stored.slug}",
        "upload_url": f"{uploads}/{own}/assets{{?name,label}}",
        "created_at": TIME,
        "published_at": None if stored.draft else TIME,
        "author": user(url),
        "assets": assets,
    }


def reference(url, name, kind, sha):
    return _node(url) | {"ref": name, "object": {"type": kind, "sha": sha, "url": url}}


def tag(url, sha, commit):
    tagger = {"date": TIME, "email": "test@example.org", "name": "Test"}
    own = {"sha": sha, "tag": "tag", "message": "", "tagger": tagger}
    return _node(url) | own | {"object": {"type": "commit", "sha": commit, "url": url}}


def comparison(url, status, base):
    people = {"author": {}, "committer": {}}
    detail = {"url": url, "message": "", "comment_count": 0, "tree": {"sha": base, "url": url}}
    commit = _node(url, "html comments") | people
    commit |= {"sha": base, "parents": [], "commit": detail | people}
    return {
        **_node(url, "html permalink diff patch"),
        **dict.fromkeys(("ahead_by", "behind_by", "total_commits"), 0),
        "status": status,
        "base_commit": commit,
        "merge_base_commit": commit,
        "commits": [],
    }


def error(message, **more):
    return {"message": message, "documentation_url": "https://docs.github.com/rest", **more}
