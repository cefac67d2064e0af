"""A cross build's sitecustomize: it makes this Python describe the target's."""

import collections
import importlib.machinery
import json
import os
import platform
import re
import shlex
import struct
import subprocess
import sys
import sysconfig
import types
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any


class _BuiltModules:
    """Stub generators import the module that was just built. Only the target's Python can."""

    def __init__(self, target: dict[str, Any], suffixes: Sequence[str]) -> None:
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
            if not self.target["interpreter"]:
                raise ImportError(
                    f"the build imports {module.name}, and there is no such Python to run it in; "
                    "leave that version out of the row's 'python'"
                ) from None
            given = os.environ.get("PYTHONPATH", "").split(os.pathsep)
            os.environ["PYTHONPATH"] = self.target["path_separator"].join(
                [*given, sysconfig.get_path("purelib")]
            )
            interpreter = self.target["interpreter"]
            os.execv(interpreter, [interpreter, *sys.orig_argv[1:]])


def _describe_python(target: dict[str, Any], suffixes: list[str]) -> None:
    headers, own_paths = target["headers"], sysconfig.get_paths

    def get_paths(*arguments: Any, **keywords: Any) -> dict[str, str]:
        return dict(own_paths(*arguments, **keywords), include=headers, platinclude=headers)

    sysconfig.get_paths = get_paths
    with Path(headers, "pyconfig.h").open() as config:
        sysconfig.get_config_vars().update(sysconfig.parse_config_h(config), **target["variables"])
    # A new list, because the import system keeps using the old one.
    vars(importlib.machinery)["EXTENSION_SUFFIXES"] = suffixes
    vars(sys)["abiflags"] = target["variables"]["ABIFLAGS"]
    vars(sys.implementation)["_multiarch"] = target["variables"]["MULTIARCH"]


def _describe_machine(machine: str) -> None:
    uname = os.uname_result((*os.uname()[:4], machine))
    os.uname = lambda: uname
    vars(platform)["_uname_cache"] = None
    vars(platform.uname())["processor"] = machine


def _is_told(libraries: Sequence[str]) -> bool:
    """Whether the code that is asking is the project's own, or one of `libraries`."""
    asker = sys._getframe(2)
    module, code = asker.f_globals.get("__name__"), asker.f_code
    if module == "__main__":
        module = code.co_filename.rpartition("/")[2].removesuffix(".py")
    place = f".{module}.{code.co_name}."
    if any(f".{name}." in place for name in libraries):
        return True
    # Meson asks about the build machine, and some projects have their own copy of it.
    return not re.search("/lib(64)?/python3|^<frozen|/mesonbuild/", asker.f_code.co_filename)


def _tell_values(values: dict[str, Any], libraries: Sequence[str] = ()) -> None:
    """Each key names a module's attribute. Other code still gets the true value."""

    def plain_module(kind: type, *given: Any) -> types.ModuleType:
        return types.ModuleType(*given)

    def tell(module: types.ModuleType, told: dict[str, Any]) -> None:
        true_value = type(module).__getattribute__

        def __getattribute__(self: Any, name: str) -> Any:
            return told[name] if name in told and _is_told(libraries) else true_value(self, name)

        # importlib makes each new module with type(sys).
        methods = {"__getattribute__": __getattribute__, "__new__": plain_module}
        module.__class__ = type("module", (type(module),), methods)

    by_module = collections.defaultdict[str, dict[str, Any]](dict)
    for path, value in values.items():
        module, _, name = path.rpartition(".")
        by_module[module][name] = value
    for module, told in by_module.items():
        tell(importlib.import_module(module), told)


def _tell_results(results: dict[str, Any], libraries: Sequence[str] = ()) -> None:
    """Each key names a module's function. Other code still gets the true result."""

    def posed(true: Any, result: Any) -> Any:
        return lambda *given, **named: result if _is_told(libraries) else true(*given, **named)

    def with_tuples(value: Any) -> Any:
        if isinstance(value, dict):
            return collections.namedtuple("result", value)(**value)
        return tuple(map(with_tuples, value)) if isinstance(value, list) else value

    for path, result in results.items():
        module, _, name = path.rpartition(".")
        names = vars(importlib.import_module(module))
        if name in names:
            names[name] = posed(names[name], with_tuples(result))
        else:  # other code must not find that it exists
            _tell_values({path: lambda result=result: with_tuples(result)}, libraries)


def _describe_system(identity: dict[str, Any], machine: str, prefix: str | None) -> None:
    name, release = identity["name"], identity["release"]
    fields = (name, "localhost", release, release, machine)
    uname = platform.uname_result(*fields)
    vars(uname)["processor"] = machine
    results = {
        "os.uname": os.uname_result(fields),
        "platform.uname": uname,
        "platform.system": name,
        "platform.release": release,
        "platform.version": release,
        "platform.platform": f"{name}-{release}-{machine}",
        "platform.libc_ver": ("", ""),
    }
    values = dict.fromkeys(("sys.base_prefix", "sys.base_exec_prefix") if prefix else (), prefix)
    if compiler := identity["compiler"]:
        results["platform.python_compiler"] = compiler
        values["sys.version"] = (
            f"{sys.version.split()[0]} (main, Jan  1 1980, 00:00:00) [{compiler}]"
        )
    _tell_results(results | identity["results"], identity["libraries"])
    _tell_values(values | identity["values"], identity["libraries"])


def _describe_layout(sizes: dict[str, Any], byte_order: str) -> None:
    """Only to the project's own code, since libraries have to work with this Python's true ones."""
    pointer, long = sizes["SIZEOF_VOID_P"], sizes["SIZEOF_LONG"]
    if (pointer, long, byte_order) == (struct.calcsize("P"), struct.calcsize("l"), sys.byteorder):
        return

    def calcsize(format: str) -> int:
        size = {"P": pointer, "n": pointer, "l": long}.get(str(format).lstrip("@"))
        return size if size and _is_told(()) else true_size(format)

    true_size = struct.calcsize
    _tell_values({"sys.maxsize": 2 ** (8 * pointer - 1) - 1, "sys.byteorder": byte_order})
    vars(struct)["calcsize"] = calcsize
    vars(platform)["architecture"] = lambda *_, **__: (f"{8 * pointer}bit", "ELF")


def _emulate_built_programs(target: dict[str, Any], is_foreign: bool) -> None:
    """A probe that could not start would be taken for a feature that the target lacks."""
    start, system = subprocess.Popen.__init__, os.system

    def is_built(word: Any, cwd: Any = None) -> bool:
        with suppress(OSError, TypeError, ValueError):
            path = Path(cwd or ".", os.fsdecode(word)).resolve()
            if "/" in os.fsdecode(word) and path.is_relative_to(target["tree"]):
                with path.open("rb") as stream:
                    return stream.read(4).startswith((b"\x7fELF", b"MZ"))
        return False

    def in_shell(line: Any, cwd: Any = None) -> Any:
        words = line.split() if isinstance(line, str) else []
        is_ours = words and is_built(words[0].strip("'\""), cwd)
        return f"{shlex.quote(target['emulator'])} {line}" if is_ours else line

    def is_python_for_modules(words: list[Any]) -> bool:
        """An isolated Python does not read this file, so it could not load what was built."""
        is_isolated = len(words) > 1 and re.fullmatch(r"-\w*[IES]\w*", str(words[1]))
        modules = Path(target["tree"]).rglob("*" + target["variables"]["EXT_SUFFIX"])
        return bool(is_isolated and str(words[0]) == sys.executable and any(modules))

    def __init__(self: Any, args: Any, *more: Any, **keywords: Any) -> None:
        words = [args] if isinstance(args, str | bytes | os.PathLike) else list(args)
        if words and keywords.get("shell"):
            args = [in_shell(words[0], keywords.get("cwd")), *words[1:]]
        elif words and is_built(words[0], keywords.get("cwd")):
            args = [target["emulator"], *words]
        elif is_foreign and target["interpreter"] and is_python_for_modules(words):
            args = [target["interpreter"], *words[1:]]
        start(self, args, *more, **keywords)

    subprocess.Popen.__init__ = __init__  # type: ignore[method-assign]
    os.system = lambda command: system(in_shell(command))


def _pose(target: dict[str, Any]) -> None:
    suffixes = target["suffixes"]
    if is_foreign := suffixes[0] not in importlib.machinery.EXTENSION_SUFFIXES:
        sys.meta_path.insert(0, _BuiltModules(target, suffixes))
    _describe_python(target, suffixes)
    _describe_machine(target["machine"])
    _describe_layout(sysconfig.get_config_vars(), target["byte_order"])
    if target["identity"]:
        _describe_system(target["identity"], target["machine"], target["prefix"])
    if target["emulator"]:
        _emulate_built_programs(target, is_foreign)


if __name__ == "sitecustomize":
    _target = json.loads(Path(__file__).with_name("target.json").read_bytes())
    _version = f"{sys.version_info.major}.{sys.version_info.minor}"
    # A target's own Python that is no Unix has nothing to be told.
    if _target["version"] == _version and hasattr(os, "uname"):
        _pose(_target)
