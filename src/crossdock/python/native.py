"""The Pythons of a Mac or a Windows PC: those that it has, or else those that uv manages."""

import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from crossdock.fetch import python_env
from crossdock.python import sources
from crossdock.python.spec import PythonSpec
from crossdock.support import activity, process
from crossdock.support.cache import store
from crossdock.support.errors import CommandError, ToolError
from crossdock.systems import host_platform
from crossdock.systems.base import System

_DESCRIBE = (
    "import sys, sysconfig; "
    "print(sys.version.split()[0], sysconfig.get_config_var('Py_GIL_DISABLED') or 0)"
)


@dataclass(frozen=True)
class Interpreter:
    path: Path
    release: str


def request(system: System, python: PythonSpec) -> str:
    """uv's name for it."""
    version = python.version + "+freethreaded" * bool(python.threading)
    return f"{python.implementation}-{version}-{system.os_name.lower()}-{system.arch.zig}"


@cache
def interpreter(system: System, python: PythonSpec) -> Interpreter | None:
    """None where nobody builds that Python for the system."""
    if (python, system.name) == (sources.OWN, host_platform().name):
        return Interpreter(Path(sys.executable), sys.version.split()[0])
    name, what = request(system, python), f"Python {python} for {system.name}"
    folder = store.shared_folder(f"uv-{name}")

    def uv(*arguments: str) -> str:
        env = {"UV_PYTHON_INSTALL_DIR": str(folder)}
        command = ("python", *arguments, "--no-config", name)
        return python_env.uv(*command, what=f"getting {what}", env=env, gets_python=True)

    def found(*options: str) -> Interpreter | None:
        try:
            path = Path(uv("find", "--system", "--no-project", *options).splitlines()[-1])
        except CommandError:
            return None
        release, lacks_gil = process.query([path, "-I", "-c", _DESCRIBE]).split()
        # uv offers a free-threaded Python where it finds no other.
        return Interpreter(path, release) if int(lacks_gil) == len(python.threading) else None

    with store.locked(folder, what):
        if at_hand := found():
            return at_hand
        if "-" not in uv("list", "--only-downloads", "--all-platforms", "--all-arches"):
            return None
        activity.step(f"setting up {what} (first use only)")
        try:
            uv("install", "--no-bin", "--no-registry")
        except CommandError as error:
            raise ToolError(f"cannot get {what}; install it, and put it on PATH\n{error}") from None
        return found()
