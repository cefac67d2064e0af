"""Has setuptools compile files side by side, wherever the project has left its own code in place.

A project's replacement for one of these methods may keep state between files, so it stays serial.
"""

import importlib
import os
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import PurePath
from typing import Any

_STOCK = ("distutils.", "setuptools.", "Cython.")
_STEPS = ("_compile", "spawn", "call")  # setuptools is replacing the second with the third
_PLAIN_SOURCES = (".c", ".cc", ".cpp", ".cxx")


def _is_stock(owner: object, *methods: str) -> bool:
    found = (getattr(owner, name) for name in methods if hasattr(owner, name))
    # Not __module__, which functools.wraps would copy.
    homes = (getattr(method, "__globals__", {}) for method in found)
    return all(home is globals() or home.get("__name__", "").startswith(_STOCK) for home in homes)


def _are_apart(sources: Iterable[Any]) -> bool:
    """Whether each has an object file of its own."""
    stems = [os.path.normpath(PurePath(source).with_suffix("")) for source in sources]
    return len(set(stems)) == len(stems)


def install() -> None:
    jobs = int(os.environ.get("CROSSDOCK_JOBS", "1"))
    compiler = importlib.import_module("distutils.ccompiler").CCompiler
    command = importlib.import_module("distutils.command.build_ext").build_ext
    compiler.compile = _by_file(compiler.compile, jobs)
    command._build_extensions_serial = _by_extension(command._build_extensions_serial, jobs)


def _by_file(serial: Callable[..., list[str]], jobs: int) -> Callable[..., list[str]]:
    def compile(self: Any, sources: list[str], *given: Any, **named: Any) -> list[str]:
        sources = list(sources)
        if len(sources) < 2 or not (_is_stock(self, *_STEPS) and _are_apart(sources)):
            return serial(self, sources, *given, **named)
        with ThreadPoolExecutor(jobs) as pool:
            made = pool.map(lambda source: serial(self, [source], *given, **named), sources)
            return [name for names in made for name in names]

    return compile


def _by_extension(serial: Callable[[Any], None], jobs: int) -> Callable[[Any], None]:
    def build_extensions(self: Any) -> None:
        extensions, compiler, link = list(self.extensions), self.compiler, self.compiler.link
        sources = [source for extension in extensions for source in extension.sources]
        if not (
            len(extensions) > 1
            and compiler.compiler_type == "unix"
            and not getattr(self, "shlibs", None)  # for which the command swaps its compiler
            and _is_stock(self, "build_extension")
            and _is_stock(compiler, "compile", "link", *_STEPS)
            and all(PurePath(source).suffix in _PLAIN_SOURCES for source in sources)
            and _are_apart(sources)
        ):
            return serial(self)
        own = threading.local()

        def link_in_turn(*given: Any, **named: Any) -> Any:
            """One extension may link against an earlier one."""
            for earlier in own.earlier:
                earlier.exception()
            return link(*given, **named)

        def build(extension: Any, earlier: list[Any]) -> None:
            own.earlier = earlier
            with self._filter_build_errors(extension):
                self.build_extension(extension)

        compiler.link, pool, started = link_in_turn, ThreadPoolExecutor(2 * jobs), list[Any]()
        try:
            for extension in extensions:
                started.append(pool.submit(build, extension, started.copy()))
            for future in started:
                future.result()
        finally:
            pool.shutdown(cancel_futures=True)
            del compiler.link

    return build_extensions
