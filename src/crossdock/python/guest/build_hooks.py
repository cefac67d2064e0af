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
from pathlib import Path
from typing import Any

# Posing may start this script again in the target's Python, which must then do the same hook.
_HOOK = "CROSSDOCK_HOOK"


def _backend(request: dict[str, Any]) -> Any:
    folders = [Path(folder).resolve() for folder in request["backend-path"]]
    name, _, attributes = request["build-backend"].partition(":")
    before = sys.path.copy()
    sys.path[:0] = map(str, folders)
    gc.disable()
    try:
        module = importlib.import_module(name)
    except ModuleNotFoundError as error:
        advice = "add it to build-system.requires"
        sys.exit(f"error: cannot import the back end {name}: {error}; {advice}")
    gc.freeze()
    gc.enable()
    # As under pip, the folders serve the back end alone.
    for folder in map(str, folders):
        if folder in sys.path and folder not in before:
            sys.path.remove(folder)
    return functools.reduce(getattr, filter(None, attributes.split(".")), module)


def _ask(backend: Any, request: dict[str, Any], answer: Path) -> None:
    hook: Any = getattr(backend, f"get_requires_for_build_{request['kind']}", lambda _: [])
    answer.write_text(json.dumps(list(hook(request["settings"]))))


def main(folder: Path) -> None:
    request, requires = json.loads((folder / "request.json").read_bytes()), folder / "requires.json"
    backend = _backend(request)
    if _HOOK not in os.environ and not requires.exists():
        sys.stdout.flush()
        if not os.fork():
            os.environ[_HOOK] = "ask"
        elif status := os.waitstatus_to_exitcode(os.wait()[1]):
            sys.exit(status if status > 0 else 128 - status)
    if os.environ.setdefault(_HOOK, "build") == "ask":
        _ask(backend, request, requires)
    elif set(json.loads(requires.read_bytes())) <= set(request["installed"]):
        if "setuptools" in sys.modules:
            runpy.run_path(str(Path(__file__).with_name("parallel_setuptools.py")))["install"]()
        name = getattr(backend, f"build_{request['kind']}")(request["output"], request["settings"])
        (folder / "made.json").write_text(json.dumps(name))


if __name__ == "__main__":
    del sys.path[0]  # this script's folder
    main(Path(sys.argv[1]))
