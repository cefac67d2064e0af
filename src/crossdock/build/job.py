"""What every back end is given, and what it gives back."""

import os
from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path

from crossdock.build import sdks
from crossdock.build.rows import Build
from crossdock.matrix.model import Row
from crossdock.systems.base import System
lazy from crossdock.build import tracing
lazy from crossdock.python.posing import TargetPython
lazy from crossdock.support import process
lazy from crossdock.toolchains.toolchain import Toolchain


@dataclass(frozen=True)
class Job:
    build: Build
    row: Row
    system: System
    tree: Path  # was empty when the build began
    root: Path  # the build's own copy of the matrix's folder
    env: Mapping[str, str]
    toolchain: Toolchain
    python: TargetPython | None = None  # where it makes extension modules
    emulator: Path | None = None  # a command that starts what the build has built
    is_from_sdist: bool = False  # as a user's pip would build it, with no help from the row

    @property
    def source(self) -> Path:
        return self.root / self.row.source

    @property
    def defines(self) -> dict[str, str]:
        return {name: sdks.expanded(value, self.row) for name, value in self.row.defines.items()}

    def environment_for(self, python: Path) -> dict[str, str]:
        """What puts a build environment's Python first, and has it describe the target."""
        project, folders = self.build.plan.project, [python.parent]
        if not (self.python and project):
            return {"PATH": f"{python.parent}{os.pathsep}{self.env['PATH']}"}
        if not project.uses_scikit_build:
            folders.append(self.python.prefix / "machine")
        # To a build that does not know of cross-compiling, gcc is the target's compiler.
        if not (project.knows_cross_compiling or project.cargo_manifests):
            folders.append(self.tree / "compilers/usual-names")
        own = self.python.env
        modules = filter(None, (own["PYTHONPATH"], self.env.get("PYTHONPATH")))
        path = os.pathsep.join([*map(str, folders), self.env["PATH"]])
        return {**own, "PYTHONPATH": os.pathsep.join(modules), "PATH": path}

    def run(self, command: process.Command, what: str, env: Mapping[str, str] = {}) -> str:
        """Run a step of the project's build in its source, and give what it printed."""
        with tracing.traced() if self.row.is_cross_built else nullcontext(()) as tracer:
            command = [*process.unprivileged(), *tracer, *command]
            return process.run(command, cwd=self.source, env={**self.env, **env}, what=what).output


@dataclass(frozen=True)
class Built:
    wheels: tuple[Path, ...] = ()
    sdist: Path | None = None
    installed: Path | None = None  # the archive's contents
    prefix: Path | None = None  # where the build believed that the top of its files would be
    tools: Mapping[str, str] = frozendict()
