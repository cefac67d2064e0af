"""A project's own PEP 517 back end, run in a cached environment."""

import importlib.metadata
import os
import warnings
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Literal

lazy from build import BuildBackendException, BuildException, ProjectBuilder
lazy from pyproject_hooks import BuildBackendWarning

from crossdock.build.job import Built, Job
from crossdock.build.rows import RowPlan
from crossdock.fetch import python_env
from crossdock.python import sources
from crossdock.support import activity, files
from crossdock.support.errors import CrossdockError


def refusals(plan: RowPlan, source: Path) -> Iterator[tuple[str, str]]:
    is_own = plan.row.builder == "cmake" and plan.project and not plan.project.uses_scikit_build
    if plan.wheels and is_own and not plan.system.is_portable:
        advice = "use 'builder: cibuildwheel' for it"
        yield "source", f"{source} is not built by scikit-build-core; {advice}"


def build(job: Job) -> Built:
    return call_hooks(job, {})[0]


def call_hooks(job: Job, settings: Mapping[str, str]) -> tuple[Built, str]:
    """Install what the back end asks for and build. Also gives all that it printed."""
    kind: Literal["sdist", "wheel"] = "sdist" if "sdist" in job.build.kinds else "wheel"
    base, output = sources.host_interpreter(job.python.spec) if job.python else None, []
    # The back end's warnings are raised again in our process, where they would break the display.
    warnings.filterwarnings("ignore", category=BuildBackendWarning)

    def hooks(python: Path) -> ProjectBuilder:
        def run(
            cmd: Sequence[str],
            cwd: str | None = None,
            extra_environ: Mapping[str, str] | None = None,
        ) -> None:
            env = {**(extra_environ or {}), **(job.python.env if job.python else {})}
            env["PATH"] = f"{python.parent}{os.pathsep}{job.env['PATH']}"
            output.append(job.run(cmd, f"the {kind} build", env))

        return ProjectBuilder(job.source, str(python), runner=run)

    try:
        wanted = {*hooks(Path()).build_system_requires, *job.row.build_requires}
        wanted |= hooks(python_env.environment(wanted, base)).get_requires_for_build(kind, settings)
        python = python_env.environment(wanted, base)
        activity.step(f"building the {kind}")
        made = Path(hooks(python).build(kind, files.fresh_folder(job.tree / kind), settings))
    except (BuildBackendException, BuildException) as error:
        cause = getattr(error, "exception", None)
        raise cause if isinstance(cause, CrossdockError) else CrossdockError(str(error)) from None
    tools = installed_versions(python)
    built = Built(sdist=made, tools=tools) if kind == "sdist" else Built((made,), tools=tools)
    return built, "".join(output)


def installed_versions(python: Path) -> dict[str, str]:
    folders = map(str, python.parents[1].glob("lib/*/site-packages"))
    return dict(
        sorted((p.name, p.version) for p in importlib.metadata.distributions(path=[*folders]))
    )
