"""Makes the Python that runs a build describe the target's Python instead of itself.

Back ends, FindPython, pybind11 and nanobind each ask the running interpreter for headers and
module suffixes in their own way. Answering for the target there leaves every project unpatched.
"""

import json
import shlex
import shutil
from dataclasses import dataclass
from pathlib import Path

from crossdock.python import guest, sources
from crossdock.python.spec import PythonSpec
from crossdock.support import files
from crossdock.systems.base import System


@dataclass(frozen=True)
class TargetPython:
    """The Python that a build's extension modules are for."""

    spec: PythonSpec
    headers: Path
    prefix: Path  # holds its python-config script
    env: dict[str, str]  # makes a host Python of the same version pose as it


def pose(python: PythonSpec, system: System, tree: Path, interpreter: Path) -> TargetPython:
    """`interpreter` is a command that starts the target's own."""
    folder, headers = files.fresh_folder(tree / "python"), sources.headers(system, python)
    target = {
        "version": python.version,
        "soabi": python.soabi(system.module_triplet),
        "arch": system.processor,
        "multiarch": system.module_triplet,
        "pointer_size": system.arch.bits // 8,
        "headers": str(headers),
        "tree": str(tree),
        "interpreter": str(interpreter),
    }
    (folder / "target.json").write_text(json.dumps(target))
    shutil.copyfile(Path(guest.__file__).with_name("posing_site.py"), folder / "sitecustomize.py")
    # Asked for no interpreter, FindPython turns to this script, or else to the host's.
    answers = {
        "--extension-suffix": f".{target['soabi']}.so",
        "--abiflags": python.threading,
        "--includes": f"-I{headers}",
        "--prefix": str(folder),
        "--configdir": f"{folder}/config-{python}-{system.module_triplet}",
    }
    cases = "".join(f"{flag}) echo {shlex.quote(text)} ;;\n" for flag, text in answers.items())
    for name in {python.version, str(python)}:
        files.write_script(folder / f"bin/python{name}-config", f"case $1 in\n{cases}esac")
    env = {"PYTHONPATH": str(folder), "_PYTHON_HOST_PLATFORM": f"linux-{system.processor}"}
    return TargetPython(python, headers, folder, env)
