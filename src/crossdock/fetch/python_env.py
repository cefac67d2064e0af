"""Python environments for build back ends, one for each set of requirements."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from crossdock.fetch import index_access, packaged
from crossdock.support import files, process
from crossdock.support.cache import store
from crossdock.support.cache.keys import short_digest
from crossdock.support.environment import NETWORK

_pins: ContextVar[tuple[str, ...]] = ContextVar("pins", default=())


@contextmanager
def pinned(versions: Mapping[str, str]) -> Iterator[None]:
    """Hold this thread's environments to the versions that an earlier build recorded."""
    pins = (f"{name}=={version}" for name, version in sorted(versions.items()))
    token = _pins.set(tuple(pin for pin in pins if re.fullmatch(r"[\w.-]+==\d[\da-z.]*", pin)))
    try:
        yield
    finally:
        _pins.reset(token)


def uv(
    *arguments: str | Path, what: str, env: Mapping[str, str] = {}, gets_python: bool = False
) -> str:
    env = {**env, "UV_CACHE_DIR": str(store.root() / "uv")}
    env |= {} if gets_python else {"UV_PYTHON_DOWNLOADS": "never"}
    env["UV_LINK_MODE"] = "copy"  # or a test could write through a link into another environment
    env["ANDROID_API_LEVEL"] = "99"  # a simulated phone takes a wheel for any Android
    command: process.Command = [packaged.uv(), "--no-progress", "--color=never", *arguments]
    store.mark_used(files.own_folder(store.root() / "uv"))
    with files.scratch_folder() as scratch:
        env |= {} if gets_python else index_access.variables(scratch)  # that builds nothing
        inherit = (*NETWORK, "UV_*")
        return process.run(command, cwd=store.root(), env=env, inherit=inherit, what=what).output


def environment(
    requirements: Iterable[str],
    base: Path | None = None,
    adapt: Callable[[Path], object] | None = None,
    variant: object = None,
) -> Path:
    """The interpreter of an environment that holds exactly `requirements`.

    `adapt` changes it once it is made, and `variant` stands for all that decides how.
    """
    wanted, pins = sorted(set(requirements)), _pins.get()
    base = base or Path(sys.executable).resolve()

    def fill(folder: Path) -> None:
        uv("venv", "--relocatable", "--no-project", "--python", base, folder, what="uv venv")
        if wanted:
            install = ("pip", "install", "--compile-bytecode", "--python", folder / "bin/python")
            (folder / "pins.txt").write_text("\n".join(pins))
            constraints = ("--constraints", (folder / "pins.txt").as_uri())
            uv(*install, *constraints, "--", *wanted, what=f"installing {', '.join(wanted)}")
        if adapt:
            adapt(folder)

    name = f"python-env-{short_digest(base, base.stat().st_mtime, wanted, pins, variant)}"
    return store.provide(name, "the build requirements", fill) / "bin/python"
