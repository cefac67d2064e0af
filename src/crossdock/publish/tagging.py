"""The tag whose push starts a release."""

from crossdock.plan import Plan
from crossdock.publish.preflight import check_checkout
from crossdock.render.workflow import Workflow, workflow_path
from crossdock.source.git import Repository
from crossdock.support.errors import InputError


def create_tag(plan: Plan, matrix_name: str) -> bool:
    """Tag HEAD, unless the workflow would then refuse it. False if the tag was there already."""
    commit, repository = check_checkout(plan), Repository(plan.root)
    if plan.identity.kind == "branch":
        branch = plan.matrix.main_branch or repository.main_branch()
        raise InputError(f"HEAD is not on {branch}, whose commits alone get release tags")
    if workflow_path(plan.root).exists() and plan.matrix.ci.crossdock:
        Workflow.generate(plan.matrix, plan.root / matrix_name).check()
    tagged = repository.resolve(f"refs/tags/{plan.tag}")
    if tagged not in (None, commit):
        raise InputError(f"{plan.tag} already names {str(tagged)[:7]}; was the history rewritten?")
    if tagged is None:
        # A signed tag needs a message, and git would open an editor for it.
        signs = repository.ask("config", "--type=bool", "tag.gpgSign") == "true"
        repository.git("tag", *["--message", plan.tag] * signs, plan.tag, commit)
    return tagged is None
