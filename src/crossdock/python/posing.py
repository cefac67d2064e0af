"""Makes the Python that runs a build describe the target's Python instead of itself.

Back ends, FindPython, pybind11 and nanobind each ask the running interpreter for headers and
module suffixes in their own way. Answering for the target there leaves every project unpatched.
"""

import json
import shlex
import shutil
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

from crossdock.python import dlls, guest
from crossdock.python import headers as python_headers
from crossdock.python.spec import PythonSpec
from crossdock.support import files
from crossdock.systems.base import System

_TOOLS = ("CC", "CXX", "AR", "RANLIB")
# In place of what the host's Python was compiled with. There is no libpython to link.
_AS_ON_MANYLINUX = {
    "CFLAGS": "-fno-strict-overflow -DNDEBUG -O3 -Wall",
    "OPT": "-DNDEBUG -O3 -Wall",
    "CCSHARED": "-fPIC",
    "ARFLAGS": "rcs",
    "Py_ENABLE_SHARED": 0,
    # With it, 3.15 gives a stable-ABI module a name that earlier Pythons cannot import.
    "SOABI_PLATFORM": "",
    **dict.fromkeys(("CPPFLAGS", "LDFLAGS", "BASECFLAGS", "LIBPYTHON", "CONFIG_ARGS"), ""),
}


@dataclass(frozen=True)
class TargetPython:
    """The Python that a build's extension modules are for."""

    spec: PythonSpec
    headers: Path
    prefix: Path  # holds its python-config script, and in machine/ the target's uname
    env: dict[str, str]  # makes a host Python of the same version pose as it


def pose(
    python: PythonSpec,
    system: System,
    tree: Path,
    commands: Mapping[str, str],
    interpreter: Path | None,
    link_folder: Path | None,
) -> TargetPython:
    """`commands` has CC and the like, and EMULATOR. `interpreter` starts the target's Python."""
    folder, headers = files.fresh_folder(tree / "python"), python_headers.headers(system, python)
    suffixes, triplet = system.module_suffixes(python.abi), system.module_triplet
    own = system.identity.variables if system.identity else {}
    tools = {name: shlex.quote(commands[name]) for name in _TOOLS if name in commands}
    variables = {
        **_AS_ON_MANYLINUX,
        **tools,
        "LDSHARED": f"{tools.get('CC', 'cc')} {system.module_link_flags}",
        "LDCXXSHARED": f"{tools.get('CXX', 'c++')} {system.module_link_flags}",
        "EXT_SUFFIX": suffixes[0],
        "SOABI": suffixes[0].split(".")[1],
        "ABIFLAGS": python.threading,
        "Py_GIL_DISABLED": int(bool(python.threading)),
        **dict.fromkeys(("MULTIARCH", "HOST_GNU_TYPE"), triplet),
        **dict.fromkeys(("INCLUDEPY", "CONFINCLUDEPY"), str(headers)),
        **dict.fromkeys(("LIBDIR", "LIBPC", "LIBPL"), str(folder)),
        **system.python_variables(python.abi),
        **own,
    }
    target = {
        "version": python.version,
        "machine": system.processor,
        "identity": system.identity and asdict(system.identity),
        "variables": variables,
        "suffixes": suffixes,
        "byte_order": system.arch.byte_order,
        "headers": str(headers),
        "prefix": str(folder) if system.python_dlls(python.abi) else None,
        "path_separator": system.path_separator,
        "tree": str(tree),
        "interpreter": interpreter and str(interpreter),
        "emulator": commands.get("EMULATOR"),
    }
    (folder / "target.json").write_text(json.dumps(target, default=dict))
    shutil.copyfile(Path(guest.__file__).with_name("posing_site.py"), folder / "sitecustomize.py")
    # Asked for no interpreter, FindPython turns to this script, or else to the host's.
    answers = {
        "--extension-suffix": suffixes[0],
        "--abiflags": python.threading,
        "--includes": f"-I{headers}",
        "--prefix": str(folder),
        "--configdir": f"{folder}/config-{python}-{system.module_triplet}",
    }
    cases = "".join(f"{flag}) echo {shlex.quote(text)} ;;\n" for flag, text in answers.items())
    for name in {python.version, str(python)}:
        files.write_script(folder / f"bin/python{name}-config", f"case $1 in\n{cases}esac")
    files.write_script(folder / "machine/uname", _uname(system))
    env = {"PYTHONPATH": str(folder), "_PYTHON_HOST_PLATFORM": system.python_platform, **own}
    env |= system.write_python_compilers(folder / "machine", commands)
    if system.python_dlls(python.abi):
        env |= _lay_out_libraries(
            folder, headers, dlls.import_libraries(system, python), link_folder
        )
    return TargetPython(python, headers, folder, env)


def _lay_out_libraries(
    prefix: Path, headers: Path, libraries: Path, link_folder: Path | None
) -> dict[str, str]:
    """As in an installed Python whose modules link against it. Gives the variables to set."""
    (prefix / "include").symlink_to(headers)
    for folder in filter(None, (files.fresh_folder(prefix / "libs"), link_folder)):
        for library in libraries.glob("*.lib"):
            (folder / library.name).symlink_to(library)
    # cibuildwheel's way to name them in a cross build, which several back ends read.
    (prefix / "setup.cfg").write_text(f"[build_ext]\nlibrary_dirs = {prefix / 'libs'}\n")
    return {"DIST_EXTRA_CONFIG": str(prefix / "setup.cfg")}


def _uname(system: System) -> str:
    answers = {"-m | -p": system.processor}
    if own := system.identity:
        answers |= {"'' | -s": own.name, "-r": own.release}
        answers["-sm | -ms | '-s -m'"] = f"{own.name} {system.processor}"
        answers["-a"] = f"{own.name} localhost {own.release} {system.processor}"
    cases = "".join(f"{flags}) echo {shlex.quote(text)} ;;\n" for flags, text in answers.items())
    return f'case $* in\n{cases}*) command -p uname "$@" ;;\nesac'
