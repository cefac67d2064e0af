"""A build and its checks, done again only when one of their inputs has changed."""

import os
import platform
import re
import sys
from functools import partial
from pathlib import Path

from crossdock.build import sdks
from crossdock.build.building import make, pipeline_versions
from crossdock.build.rows import Build
from crossdock.build.workspace import Workspace
from crossdock.manifest import TargetResult
from crossdock.release.results import remembered
from crossdock.support import files
lazy from crossdock.check.checks import check_build


def built(build: Build, workspace: Workspace, use_cache: bool) -> TargetResult:
    plan, products = build.plan, files.fresh_folder(workspace.products(build.name))
    inputs = {
        "source": workspace.source_digest,
        "release": (workspace.name, workspace.identity, workspace.scm_environment(plan)),
        "row": (plan.row.model_dump(mode="json"), plan.unbuilt().model_dump(), plan.file_names),
        "build": (build.kinds, build.pythons),
        "tools": (pipeline_versions(), sys.version),
        "sdks": sdks.fingerprints(plan.row),
        "environment": {name: os.environ.get(name) for name in ("PATH", *plan.row.pass_env)},
    }
    work = partial(make, build, workspace, products)
    # The other builders may hand their work to a container or a daemon, out of our sight.
    if plan.row.builder != "cmake":
        return work()
    return remembered("build", inputs, work, reuse=use_cache, products=products)


def checked(
    build: Build, result: TargetResult, workspace: Workspace, use_cache: bool
) -> TargetResult:
    settings = build.plan.row.smoke
    reads_source = settings.sources or "{project}" in repr(settings)
    inputs = {
        "files": result.model_dump(mode="json"),
        "row": build.plan.row.model_dump(mode="json"),
        "pythons": (build.plan.pythons, build.chosen),
        "tests": workspace.source_digest if reads_source else None,
        "sdks": sdks.fingerprints(build.plan.row),
        "machine": (platform.machine(), platform.libc_ver(), _cpu_features()),
    }

    def work() -> TargetResult:
        return check_build(build, result, workspace.products(build.name), workspace)

    return remembered("smoke test", inputs, work, reuse=use_cache)


def _cpu_features() -> list[str]:
    text = Path("/proc/cpuinfo").read_text()
    return sorted(set(re.findall(r"^(?:flags|Features|isa)\s*:.*", text, re.MULTILINE)))
