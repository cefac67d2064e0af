"""Makes the Python that runs a build describe the target's Python instead of itself.

Back ends, FindPython, pybind11 and nanobind each ask the running interpreter for headers and
module suffixes in their own way. Answering for the target there leaves every project unpatched.
"""

from pathlib import Path

from crossdock import files
from crossdock.platforms import Platform

_SITECUSTOMIZE = """\
import sys

if "{version}" == "%d.%d" % sys.version_info[:2]:
    import importlib.machinery, platform, sysconfig

    def get_paths(*arguments, _own=sysconfig.get_paths, **keywords):
        return dict(_own(*arguments, **keywords), include={headers!r}, platinclude={headers!r})

    sysconfig.get_paths = get_paths
    sysconfig.get_config_vars().update({variables!r})
    importlib.machinery.EXTENSION_SUFFIXES = [{suffix!r}, ".abi3.so", ".so"]
    platform.machine = lambda: {arch!r}
"""


def module_suffix(platform: Platform, version: str) -> str:
    return f".cpython-{version.replace('.', '')}-{platform.multiarch}.so"


def write_cross_python(
    folder: Path, platform: Platform, version: str, headers: Path
) -> dict[str, str]:
    """Gives the environment that turns it on."""
    suffix = module_suffix(platform, version)
    variables = {
        "EXT_SUFFIX": suffix,
        "SOABI": suffix[1:].removesuffix(".so"),
        "MULTIARCH": platform.multiarch,
        "INCLUDEPY": str(headers),
        "CONFINCLUDEPY": str(headers),
    }
    text = _SITECUSTOMIZE.format(
        version=version,
        headers=str(headers),
        variables=variables,
        suffix=suffix,
        arch=platform.arch,
    )
    files.write_atomically(folder / "sitecustomize.py", text)
    return {"PYTHONPATH": str(folder), "_PYTHON_HOST_PLATFORM": f"linux-{platform.arch}"}
