"""The version of a project that takes it from git. The staged copy has no history to ask."""

from packaging.version import Version

from crossdock import process
from crossdock.errors import CommandError, CrossdockError
from crossdock.plan import Plan, RowPlan
from crossdock.source.project import sdist_version
from crossdock.toolchains import python_env


def scm_environment(plan: Plan, row: RowPlan) -> dict[str, str]:
    if not (row.project and row.project.uses_scm):
        return {}
    return {"SETUPTOOLS_SCM_PRETEND_VERSION": _version(plan, row)}


def _version(plan: Plan, row: RowPlan) -> str:
    source, identity = plan.root / row.row.source, plan.identity
    if identity.kind == "version" or not identity.commit:
        return sdist_version(source) or identity.package_version(Version("0.0"))
    python = python_env.environment(["setuptools-scm>=8"])
    try:
        return process.query([python, "-m", "setuptools_scm"], cwd=source).split()[-1]
    except CommandError as error:
        cause = str(error).splitlines()[-1]
        raise CrossdockError(f"setuptools-scm cannot tell the version: {cause}") from None
