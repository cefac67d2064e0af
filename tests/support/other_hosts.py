"""The words that start Python on a Windows PC or a Mac, with crossdock installed."""

import os
import sys
import tomllib

from tests.support import older_python
from tests.support.projects import REPOSITORY

from crossdock.fetch import wine
from crossdock.python.spec import PYTHONS
from crossdock.python.target_root import target_root
from crossdock.runners.environments import dependencies
from crossdock.support import files
from crossdock.systems import PLATFORMS

_NO_DOWNLOADS = "UV_PYTHON_DOWNLOADS=never"
# xcrun --sdk SDK clang++ -target ARCH-apple-ios... OPTIONS
_XCRUN = """
[ "$1" = clang ] && exec echo stand-in
compiler="{folder}/$2-${{5%%-*}}/cc"
shift 5
exec "$compiler" "$@"
"""
_AS_A_MAC = """
import platform, runpy, sys
platform.system, platform.machine = lambda: "Darwin", lambda: "arm64"
del sys.argv[:2]
runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
"""


def mac_python():
    """It is Linux, told that it is a Mac. It takes only -m."""
    return ["env", _NO_DOWNLOADS, sys.executable, "-c", _AS_A_MAC]


def mac_python_with_xcode(folder):
    """zig's linker stands behind `xcrun`."""
    for part in PLATFORMS["ios"].parts:
        sdk = "iphonesimulator" if part.is_simulator else "iphoneos"
        part.toolchain(files.fresh_folder(folder / f"xcode/{sdk}-{part.processor}"), folder)
    files.write_script(folder / "xcode/bin/xcrun", _XCRUN.format(folder=folder / "xcode"))
    return ["env", f"PATH={folder}/xcode/bin:{os.environ['PATH']}", *mac_python()]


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
