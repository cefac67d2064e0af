"""Asks a PEP 517 back end what it needs and, if it has all that, has it build.

Each hook gets a process of its own. They are forks, so that the back end is imported only once:
for a small package that takes longer than the compile.
"""

import functools
import gc
import importlib
import json
import os
import runpy
import sys
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any

# Posing may start this script again in the target's Python, which must then do the same hook.
_HOOK = "CROSSDOCK_HOOK"


class _InTree:
    """As under pip: `backend-path` comes first for every import, and stays out of sys.path."""

    def __init__(self, folders: list[str]) -> None:
        self.folders = [str(Path(folder).resolve()) for folder in folders]

    def find_spec(self, name: str, path: object = None, target: object = None) -> Any:
        return None if "." in name else PathFinder.find_spec(name, self.folders)

    def find_distributions(self, context: Any = None) -> Any:
        from importlib.metadata import DistributionFinder

        own = DistributionFinder.Context(name=context and context.name, path=self.folders)
        return PathFinder.find_distributions(own)


def _backend(request: dict[str, Any]) -> Any:
    name, _, attributes = request["build-backend"].partition(":")
    if request["backend-path"]:
        sys.meta_path.insert(0, _InTree(request["backend-path"]))
    gc.disable()
    try:
        module = importlib.import_module(name)
    except ModuleNotFoundError as error:
        advice = "add it to build-system.requires"
        sys.exit(f"error: cannot import the back end {name}: {error}; {advice}")
    gc.freeze()
    gc.enable()
    return functools.reduce(getattr, filter(None, attributes.split(".")), module)


def _ask(backend: Any, request: dict[str, Any], answer: Path) -> None:
    hook: Any = getattr(backend, f"get_requires_for_build_{request['kind']}", lambda _: [])
    answer.write_text(json.dumps(list(hook(request["settings"]))))


def main(folder: Path) -> None:
    request, requires = json.loads((folder / "request.json").read_bytes()), folder / "requires.json"
    backend = _backend(request)
    if _HOOK not in os.environ and not requires.exists():
        sys.stdout.flush()
        if not (child := os.fork()):
            os.environ[_HOOK] = "ask"
        elif status := os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]):
            sys.exit(status if status > 0 else 128 - status)
    if os.environ.setdefault(_HOOK, "build") == "ask":
        _ask(backend, request, requires)
        sys.stdout.flush()
        os._exit(0)  # the back end's exit handlers would take away what the build needs
    elif set(json.loads(requires.read_bytes())) <= set(request["installed"]):
        if "setuptools" in sys.modules:
            runpy.run_path(str(Path(__file__).with_name("parallel_setuptools.py")))["install"]()
        # pip gives build_wheel its third argument too, so a back end may have no default for it.
        given = [request["output"], request["settings"], *[None] * (request["kind"] == "wheel")]
        name = getattr(backend, f"build_{request['kind']}")(*given)
        (folder / "made.json").write_text(json.dumps(name))


if __name__ == "__main__":
    if Path(sys.path[0]) == Path(__file__).resolve().parent:  # not so with PYTHONSAFEPATH
        del sys.path[0]
    main(Path(sys.argv[1]))
