"""A project's own PEP 517 back end, run in a cached environment."""

import importlib.metadata
import os
import warnings
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from build import BuildBackendException, BuildException, ProjectBuilder
from pyproject_hooks import BuildBackendWarning

from crossdock.build.job import Job
from crossdock.fetch import python_env
from crossdock.support import files, process
from crossdock.support.errors import CrossdockError

# The back end's warnings are raised again in our process, where they would break into the display.
warnings.filterwarnings("ignore", category=BuildBackendWarning)

Distribution = Literal["wheel", "sdist"]


@dataclass
class Backend:
    job: Job
    distribution: Distribution
    settings: Mapping[str, str] = field(default_factory=dict)
    base: Path | None = None  # the Python to run it; by default our own
    output: list[str] = field(default_factory=list)

    def environment(self) -> Path:
        """The interpreter of an environment with all that the back end asks for."""
        declared = {*self._hooks(Path()).build_system_requires, *self.job.plan.row.build_requires}
        hooks = self._hooks(python_env.environment(declared, self.base))
        with _explained():
            extra = hooks.get_requires_for_build(self.distribution, self.settings)
        return python_env.environment(declared | extra, self.base)

    def build(self, python: Path, folder_name: str) -> Path:
        folder = files.fresh_folder(self.job.tree / folder_name)
        with _explained():
            return Path(self._hooks(python).build(self.distribution, folder, self.settings))

    def _hooks(self, python: Path) -> ProjectBuilder:
        def run(
            cmd: Sequence[str],
            cwd: str | None = None,
            extra_environ: Mapping[str, str] | None = None,
        ) -> None:
            path = f"{python.parent}{os.pathsep}{self.job.env['PATH']}"
            env = {**self.job.env, **(extra_environ or {}), "PATH": path}
            what = f"the {self.distribution} build"
            self.output.append(process.run(cmd, cwd=self.job.source, env=env, what=what).output)

        with _explained():
            return ProjectBuilder(self.job.source, str(python), runner=run)


def installed_versions(*pythons: Path) -> dict[str, str]:
    """Where the Pythons got different versions, all are named, and a rebuild is held to none."""
    folders = [str(p) for python in pythons for p in python.parents[1].glob("lib/*/site-packages")]
    versions = defaultdict(set)
    for package in importlib.metadata.distributions(path=folders):
        versions[package.name].add(package.version)
    return {name: ", ".join(sorted(versions[name])) for name in sorted(versions)}


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except BuildBackendException as error:
        if isinstance(error.exception, CrossdockError):
            raise error.exception from None
        raise CrossdockError(str(error)) from None
    except BuildException as error:
        raise CrossdockError(str(error)) from None
