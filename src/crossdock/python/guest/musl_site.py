"""The sitecustomize of a Python on musl that runs under QEMU.

packaging, and its copies in uv and pip, start the loader of sys.executable to learn musl's
version. Here that is a script, and this machine has no such loader, so they are told.
"""

import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType, SimpleNamespace


class _Telling(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        version = SimpleNamespace(major=1, minor=2, interpreter=sys.executable)
        vars(module)["_get_musl_version"] = lambda executable: version


class _Finder:
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: object = None
    ) -> "ModuleSpec | None":
        spec = PathFinder.find_spec(name, path) if name.endswith("._musllinux") else None
        if spec and spec.origin and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _Telling(name, spec.origin)
        return spec


if __name__ == "sitecustomize":
    sys.meta_path.insert(0, _Finder())
