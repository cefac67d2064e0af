"""A build and its checks, done again only when one of their inputs has changed."""

import os
import platform
import re
import sys
from functools import cache, partial
from pathlib import Path

from crossdock.build import sdks, symbols
from crossdock.build.building import make, pipeline_versions
from crossdock.build.rows import Build, RowPlan
from crossdock.build.workspace import Workspace
from crossdock.manifest import TargetResult
from crossdock.python import sources
from crossdock.release.results import remembered
from crossdock.support import files
from crossdock.systems import host_platform
lazy from crossdock.check.checks import check_build


def built(build: Build, workspace: Workspace, use_cache: bool) -> TargetResult:
    plan, products = build.plan, files.fresh_folder(workspace.products(build.name))
    inputs = {
        "source": workspace.source_digest,
        "release": (workspace.name, workspace.identity, workspace.scm_environment(plan)),
        "row": (_build_inputs(plan), plan.unbuilt().model_dump(), plan.file_names),
        "summary": plan.summary,
        "history": [(view.commit, view.tags) for view in workspace.history],
        "build": (build.kinds, build.built_with),
    }
    work = partial(make, build, workspace, products)
    # The other builders may hand their work to a container or a daemon, out of our sight.
    if plan.row.is_cross_built:
        result = remembered("build", inputs, work, reuse=use_cache, products=products)
    else:
        result = work()
    # `smoke` and `shell` need them after the products are gone.
    if (made := symbols.folder_in(products)).is_dir():
        made.replace(files.fresh_folder(workspace.symbols(build.name)))
    return result


def checked(
    build: Build, result: TargetResult, workspace: Workspace, use_cache: bool
) -> TargetResult:
    like = build.plan.wheel_row if "sdist" in build.kinds else None
    settings = (like or build.plan).row.smoke
    reads_source = settings.sources or "{project}" in repr(settings)
    inputs = {
        "files": result.model_dump(mode="json"),
        "row": build.plan.row.model_dump(mode="json"),
        "pythons": (build.pythons, build.chosen, build.plan.root_python),
        "interpreters": sources.available(build.plan.run_on),
        "wheel": "sdist" in build.kinds and _build_inputs(like or build.plan),
        "tests": workspace.source_digest if reads_source else None,
        "sdks": sdks.fingerprints(build.plan.row),
        "machine": (platform.machine(), platform.libc_ver(), _cpu_features()),
    }

    def work() -> TargetResult:
        return check_build(build, result, workspace.products(build.name), workspace)

    return remembered("smoke test", inputs, work, reuse=use_cache)


def _build_inputs(plan: RowPlan) -> dict[str, object]:
    """Besides its source, and the files that tracing finds."""
    names = (
        "PATH",
        "CC",
        "CXX",
        "RUSTUP_TOOLCHAIN",
        *plan.row.pass_env,
        *sdks.required_by(plan.row),
    )
    return {
        "row": plan.row.model_dump(mode="json"),
        "tools": (pipeline_versions(), sys.version),
        "cpu": _cpu_features(),  # a build may read /proc/cpuinfo, which has no mark
        "environment": {name: os.environ.get(name) for name in names},
    }


@cache
def _cpu_features() -> list[str]:
    text = Path("/proc/cpuinfo").read_text() if host_platform().can_build else ""
    return sorted(set(re.findall(r"^(?:flags|Features|isa)\s*:.*", text, re.MULTILINE)))
