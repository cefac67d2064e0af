"""Imports and loads what a request lists, and reports each step that succeeded.

A plus sign marks one that turned on the GIL.
"""

import ctypes
import importlib
import json
import re
import sys
from functools import reduce
from pathlib import Path


def _import(target: str, path: str) -> None:
    module, _, attributes = target.partition(":")
    found = reduce(getattr, filter(None, attributes.split(".")), importlib.import_module(module))
    # A Python file or a package of the same name may have been imported in the binary's place.
    if path and not Path(getattr(found, "__file__", None) or ".").samefile(path):
        ctypes.CDLL(path)


def _has_gil() -> bool:
    return bool(getattr(sys, "_is_gil_enabled", lambda: True)())


def main(request: Path) -> None:
    with request.with_suffix(".done").open("w") as report:
        for number, step in enumerate(json.loads(request.read_bytes())):
            print(f"loading {step['name']}", flush=True)
            had_gil = _has_gil()
            try:
                if step["target"]:
                    _import(step["target"], step["path"])
                else:
                    ctypes.CDLL(step["path"])
            except (ImportError, OSError) as error:
                if not (step["excuse"] and re.search(step["excuse"], str(error), re.IGNORECASE)):
                    raise
                print(f"{step['name']} is left unloaded: {error}")
            else:
                print(f"{number}{'+' * (_has_gil() > had_gil)}", file=report, flush=True)
        print("end", file=report)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
