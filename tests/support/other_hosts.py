"""The words that start Python on a Windows PC or a Mac, with crossdock installed."""

import sys
import tomllib

from tests.support import older_python
from tests.support.projects import REPOSITORY

from crossdock.fetch import wine
from crossdock.python.spec import PYTHONS
from crossdock.python.target_root import target_root
from crossdock.runners.environments import dependencies
from crossdock.systems import PLATFORMS

_NO_DOWNLOADS = "UV_PYTHON_DOWNLOADS=never"
_AS_A_MAC = """
import platform, runpy, sys
platform.system, platform.machine = lambda: "Darwin", lambda: "arm64"
del sys.argv[:2]
runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
"""


def mac_python():
    """It is Linux, told that it is a Mac. It takes only -m."""
    return ["env", _NO_DOWNLOADS, sys.executable, "-c", _AS_A_MAC]


def windows_python(folder):
    """It is 3.14 under Wine, with all that crossdock needs short of the compilers."""
    platform = PLATFORMS["windows-x64"]
    wanted = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]["dependencies"]
    target = ("--python", sys.executable, "--python-platform=windows", "--python-version=3.14")
    site = dependencies.provide(
        platform, PYTHONS["3.14"], target, wanted, ["ziglang", "cmake"]
    ).folder
    source = older_python.write_copy(REPOSITORY / "src", folder / "src")
    return [
        *("env", _NO_DOWNLOADS, "PYTHONIOENCODING=cp1252", f"PYTHONPATH=Z:{source};Z:{site}"),
        *(f"PYTHONPYCACHEPREFIX=Z:{folder}/bytecode", f"CROSSDOCK_CACHE=Z:{folder}/cache"),
        *(wine.program(), target_root(platform, PYTHONS["3.14"]).python),
    ]
