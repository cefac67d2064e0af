"""Python environments for build back ends, one for each set of requirements."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path

from crossdock import process
from crossdock.cache import store
from crossdock.cache.keys import short_digest
from crossdock.toolchains import packaged


def uv(*arguments: str | Path, what: str) -> None:
    # uv may see the user's index settings; the build that follows does not.
    env = os.environ | {"UV_CACHE_DIR": str(store.root() / "uv"), "UV_PYTHON_DOWNLOADS": "never"}
    command: process.Command = [packaged.uv(), "--no-progress", "--color=never", *arguments]
    process.run(command, cwd=store.root(), env=env, what=what)


def environment(requirements: Iterable[str], base: Path | None = None) -> Path:
    """The interpreter of an environment that holds exactly `requirements`."""
    wanted = sorted(set(requirements))
    base = base or Path(sys.executable).resolve()

    def fill(folder: Path) -> None:
        uv("venv", "--relocatable", "--no-project", "--python", base, folder, what="uv venv")
        if wanted:
            install = ("pip", "install", "--compile-bytecode", "--python", folder / "bin/python")
            uv(*install, "--", *wanted, what=f"installing {', '.join(wanted)}")

    name = f"python-env-{short_digest(base, base.stat().st_mtime, wanted)}"
    return store.provide(name, "the build requirements", fill) / "bin/python"
