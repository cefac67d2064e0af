"""The double, and what crossdock sends it, against GitHub's OpenAPI description."""

import json

import pytest
from openapi_schema_validator import OAS30Validator
from tests.support.github import REPOSITORY, ROUTES, StoredAsset
from tests.support.programs import github_openapi


@pytest.fixture(scope="module")
def description():
    description = github_openapi()
    # GitHub's guide names this state, and its description leaves it out.
    description["components"]["schemas"]["release-asset"]["properties"]["state"]["enum"] += [
        "starter"
    ]
    return description


def violations(description, part, body):
    if "$ref" in part:
        part = description["components"]["responses"][part["$ref"].rpartition("/")[2]]
    if "content" not in part:
        return []
    schema = part["content"]["application/json"]["schema"]
    validator = OAS30Validator(schema | {"components": description["components"]})
    return [f"{error.json_path}: {error.message[:200]}" for error in validator.iter_errors(body)]


def test_every_exchange_fits_the_description(description, demo, github, crossdock, tmp_path):
    notes = (demo.build() / "NOTES.md").read_text()
    crossdock("publish", "--github")
    github.releases.clear()
    github.git("tag", "--force", "--message", "Release", "b2", "main")
    github.add("b1")
    github.add("b2", draft=True, name="b2", body=notes)
    draft = github.add("b2", draft=True)
    draft.put("stray", b"stray")
    draft.assets["SHA256SUMS"] = StoredAsset("SHA256SUMS", state="starter")
    github.digests = False
    crossdock("publish", "--github")
    crossdock("pages", tmp_path / "site")

    assert {exchange[:2] for exchange in github.exchanges} == ROUTES.keys()
    for method, route, request, reply in github.exchanges:
        operation = description["paths"][REPOSITORY + route][method.lower()]
        assert violations(description, operation["responses"][str(reply.status)], reply.body) == []
        if "application/json" in operation.get("requestBody", {}).get("content", ()):
            sent = json.loads(request.body)
            assert violations(description, operation["requestBody"], sent) == []


def test_a_wrong_reply_would_be_noticed(description):
    operation = description["paths"][REPOSITORY + "/releases/{release_id}"]["patch"]
    assert violations(description, operation["responses"]["200"], {"id": "1"})
    assert violations(description, operation["requestBody"], {"make_latest": False})
