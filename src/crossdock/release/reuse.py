"""A row's build and smoke test, done again only when one of their inputs has changed."""

import os
import platform
import re
import sys
from functools import partial
from pathlib import Path

from crossdock.build import sdks
from crossdock.build.building import Outside, build_row, pipeline_versions
from crossdock.build.job import passed_environment
from crossdock.build.workspace import Workspace
from crossdock.check.checks import smoke_row
from crossdock.manifest import TargetResult
from crossdock.plan import Plan, RowPlan
from crossdock.platforms import ANY
from crossdock.release.results import remembered


def build(
    plan: Plan, row: RowPlan, workspace: Workspace, outside: Outside, use_cache: bool
) -> TargetResult:
    inputs = {
        "source": workspace.source_digest,
        "release": (plan.matrix.name, plan.tag, plan.identity.time, outside.scm_environment),
        "row": (row.row.model_dump(mode="json"), row.unbuilt().model_dump(), row.file_names),
        "pythons": row.pythons,
        "tools": (pipeline_versions(), sys.version),
        "sdks": outside.sdk_fingerprints,
        "environment": passed_environment(row),
        # Installing or upgrading a program changes its folder's time.
        "programs": [f.stat().st_mtime_ns for f in map(Path, os.get_exec_path()) if f.is_dir()],
    }
    work = partial(build_row, plan, row, workspace, outside, fresh=not use_cache)
    if not _has_known_inputs(row):
        return work()
    return remembered("build", inputs, work, reuse=use_cache, products=workspace.products(row.id))


def smoke(
    row: RowPlan, built: TargetResult, workspace: Workspace, outside: Outside, use_cache: bool
) -> TargetResult:
    settings = row.row.smoke
    reads_source = settings.sources or "{project}" in repr(settings)
    inputs = {
        "files": built.model_dump(mode="json"),
        "row": row.row.model_dump(mode="json"),
        # The row reads the same whether it names the usual default or takes its platform's.
        "pythons": row.pythons,
        "tests": workspace.source_digest if reads_source else None,
        "sdks": outside.sdk_fingerprints,
        "machine": (platform.machine(), platform.libc_ver(), _cpu_features()),
    }
    source = workspace.source / row.row.source
    work = partial(smoke_row, row, built, workspace.products(row.id), source)
    return remembered("smoke test", inputs, work, reuse=use_cache)


def _has_known_inputs(row: RowPlan) -> bool:
    """False where a build reads what no key covers: the machine's headers, an image, a server."""
    settings = row.row
    own_compiler = row.platform is ANY or settings.toolchain.lower() == "zig"
    from_an_sdk = settings.toolchain.lower() != "host" and sdks.required_by(settings)
    return settings.builder == "cmake" and bool(own_compiler or from_an_sdk)


def _cpu_features() -> list[str]:
    text = Path("/proc/cpuinfo").read_text()
    return sorted(set(re.findall(r"^(?:flags|Features|isa)\s*:.*", text, re.MULTILINE)))
