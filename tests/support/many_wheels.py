"""A typical project's whole set of wheels, planned for real and with made-up results."""

from tests.support import releases
from tests.support.modules import PYPROJECT
from tests.support.projects import Project

from crossdock.check.forecast import forecast
from crossdock.manifest import Check
from crossdock.pipeline import Outcome
from crossdock.plan import make_plan
from crossdock.release.scheduler import Finished

ARCHES = ("x64", "x86", "arm64", "armv7", "ppc64le", "s390x", "riscv64")
PYTHONS = "[3.11, 3.12, 3.13, 3.14, 3.15, 3.14t, 3.15t]"
SDIST = "{id: sdist, platform: any, artifacts: sdist}"


def linux_rows(*floors):
    """Seven rows for the default glibc, and seven more for each of `floors`."""
    rows = [f"{{id: linux-{arch}, platform: linux-{arch}}}" for arch in ARCHES]
    more = "{{id: glibc{0}-{1}, platform: linux-{1}, glibc: '2.{0}'}}"
    return rows + [more.format(floor, arch) for floor in floors for arch in ARCHES]


def project_with(root, *rows, api=""):
    project = Project(releases.checkout(root, "Start"))
    project.write("pyproject.toml", f'{PYPROJECT}[tool.scikit-build]\nwheel.py-api = "{api}"\n')
    project.write("CMakeLists.txt", "")
    defaults = f"defaults: {{artifacts: wheel, python: {PYTHONS}}}"
    project.write("matrix.yaml", f"name: demo\n{defaults}\ngroups:\n  - name: All\n    targets:\n")
    project.set_rows(*rows)
    project.commit()
    return project


def outcome_of(project, change=lambda build, result: result, pythons=None):
    """As if every build had gone as planned, but for what `change` makes of its result."""
    plan = make_plan(project.root / "matrix.yaml")
    manifest, builds = plan.empty_manifest("source"), {}
    for build in plan.builds(None, pythons):
        result = forecast(build.plan, build.file_names)
        checks = [
            check.model_copy(update={"python": str(python)})
            for check in result.checks
            for python in build.pythons or [None]
        ]
        result = change(build, result.with_checks(checks))
        builds[build] = Finished(result, 2.0, project.root / f"{build.name}.log")
        manifest.targets[build.plan.id] = manifest.targets[build.plan.id].joined(result)
    return plan, Outcome(plan.out / plan.tag, manifest, builds)


def not_compiled(build, reason):
    return build.plan.unbuilt().model_copy(update={"status": "failed", "reason": reason})


def with_check(result, **fields):
    """The result, with these in each of its checks."""
    return result.with_checks(Check(**check.model_dump() | fields) for check in result.checks)
