"""Bytecode for the target's Python, compiled by this machine's, which is ten times as fast."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from crossdock.python import sources
from crossdock.python.spec import PythonSpec
from crossdock.support import activity, files, process
from crossdock.support.cache import store
from crossdock.support.errors import ToolError

# Large, and seldom imported. What is left out, the target compiles if it needs it.
_LEFT_OUT = r"/(tests?|idlelib|tkinter|turtledemo|lib2to3|ensurepip|encodings|lexers|pydoc_data)/"


def compile_for(python: PythonSpec, folders: Iterable[Path]) -> None:
    """The target ignores a file that does not suit it, so this can save time but change nothing."""
    try:
        host: process.Command = [sources.host_interpreter(python), "-I", *store.bytecode_options()]
    except ToolError as error:  # as where only Debian's mirror can be reached
        activity.current().log(f"The target will compile its own bytecode, since {error}\n")
        return
    command = [*host, "-m", "compileall", "-qq", "-x", _LEFT_OUT, "--", *map(str, folders)]
    process.run(command, check=False)


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """One whose modules' bytecode leaves the cache when it goes."""
    with files.scratch_folder() as scratch:
        try:
            yield scratch
        finally:
            files.remove(store.shared_folder("bytecode") / os.path.relpath(scratch, scratch.anchor))
