"""A cross build's sitecustomize. It runs in the build's Python, 3.10 or later, not in ours."""

import importlib.machinery
import json
import os
import platform
import sys
import sysconfig
from collections.abc import Sequence
from pathlib import Path
from typing import Any


class _BuiltModules:
    """Stub generators import the module that was just built. Only the target's Python can."""

    def __init__(self, target: dict[str, str], suffixes: Sequence[str]) -> None:
        self.target = target
        self.suffixes = suffixes

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> None:
        for folder in (Path(entry).absolute() for entry in path or sys.path):
            if folder.is_relative_to(self.target["tree"]):
                for suffix in self.suffixes:
                    if (module := folder / f"{name.rpartition('.')[2]}{suffix}").is_file():
                        self.start_again_unless_loadable(module)

    def start_again_unless_loadable(self, module: Path) -> None:
        import ctypes

        try:
            ctypes.CDLL(str(module))
        except OSError:
            given = os.environ.get("PYTHONPATH", "").split(os.pathsep)
            others = [entry for entry in given if entry != str(Path(__file__).parent)]
            os.environ["PYTHONPATH"] = os.pathsep.join([*others, sysconfig.get_path("purelib")])
            del os.environ["_PYTHON_HOST_PLATFORM"]
            interpreter = self.target["interpreter"]
            os.execv(interpreter, [interpreter, *sys.orig_argv[1:]])


def _describe(target: dict[str, str]) -> None:
    soabi = target["soabi"]
    suffixes, headers = [f".{soabi}.so", ".abi3.so", ".so"], target["headers"]
    own_paths = sysconfig.get_paths

    def get_paths(*arguments: Any, **keywords: Any) -> dict[str, str]:
        return dict(own_paths(*arguments, **keywords), include=headers, platinclude=headers)

    sysconfig.get_paths = get_paths
    sysconfig.get_config_vars().update(
        EXT_SUFFIX=suffixes[0],
        SOABI=soabi,
        MULTIARCH=target["multiarch"],
        SOABI_PLATFORM=target["multiarch"],
        SIZEOF_VOID_P=target["pointer_size"],
        INCLUDEPY=headers,
        CONFINCLUDEPY=headers,
        LIBDIR=str(Path(__file__).parent),  # as on manylinux, there is no libpython to link
    )
    # A new list, because the import system keeps using the old one.
    vars(importlib.machinery)["EXTENSION_SUFFIXES"] = suffixes
    platform.machine = lambda: target["arch"]
    sys.meta_path.insert(0, _BuiltModules(target, suffixes))


if __name__ == "sitecustomize":
    _target = json.loads(Path(__file__).with_name("target.json").read_bytes())
    if _target["version"] == f"{sys.version_info.major}.{sys.version_info.minor}":
        _describe(_target)
