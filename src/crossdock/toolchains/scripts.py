"""The shell code that stands between a build and clang or lld."""

import shlex
import sys
from collections.abc import Callable
from pathlib import Path
from urllib.parse import urlencode

import crossdock
from crossdock.support import environment, files
from crossdock.support.cache import store
from crossdock.toolchains import gcc_compatibility
from crossdock.toolchains.precompiled_headers import choosing

# Modules that builds run.
_ON_DEMAND = "crossdock.toolchains.on_demand"
_PRECOMPILING = "crossdock.toolchains.precompiled_headers.precompiling"

# Sets $libraries to the NAME of each -lNAME. clang hands over a long command in a response file.
LIST_LIBRARIES = """\
libraries=
for word; do
    case $word in
    -l*) libraries="$libraries ${word#-l}" ;;
    @*) [ ! -f "${word#@}" ] ||
        libraries="$libraries $(tr -s '" ' '\\n' <"${word#@}" | sed -n 's/^-l//p')" ;;
    esac
done"""


def module_command(module: str, *arguments: str, bare: bool = False) -> list[str]:
    """The words that run one of crossdock's modules from inside a build.

    A `bare` one needs no other package, and starts sooner.
    """
    return [
        "env",
        f"PYTHONPATH={Path(crossdock.__file__).parent.parent}",
        f"CROSSDOCK_CACHE={store.root()}",
        *(sys.executable, "-PS" if bare else "-P", "-m", module, *arguments),
    ]


def call(function: Callable[..., object], *arguments: str) -> list[str]:
    """The words that call one of crossdock's functions from inside a build."""
    settings, name = environment.for_fetching(), f"{function.__module__}:{function.__name__}"
    return module_command(_ON_DEMAND, urlencode(settings), name, *arguments)


def provide(entry: Path, function: Callable[..., Path], *arguments: str) -> str:
    """Has `function` make the cache's `entry`, unless it is there."""
    return f"[ -d {shlex.quote(str(entry))} ] || {shlex.join(call(function, *arguments))} || exit"


def refuse(reason: str) -> str:
    return f"echo {shlex.quote(f'error: {reason}')} >&2; exit 1"


def prelude(if_static: str) -> str:
    """Rewrites a compiler's arguments. Most commands have none to rewrite, and start no Python."""
    rewrite = shlex.join(module_command(gcc_compatibility.__name__, bare=True))
    return f"""\
for word; do
    case $word in {"|".join(gcc_compatibility.PATTERNS)}|@*)
        words=$({rewrite} "$@") || exit
        eval "set -- $words"
        break
    esac
done
for word; do
    case $word in {"|".join(gcc_compatibility.STATIC)})
        {if_static}
        break
    esac
done"""


def write_cxx(folder: Path, prelude: str, clang: list[str], source: Path) -> Path:
    plain = shlex.quote(str(files.write_launcher(folder / "plain-c++", *clang)))
    find = shlex.join(module_command(_PRECOMPILING, bare=True))
    # Whatever goes wrong with a precompiled header, the plain compile has the last word.
    return files.write_script(
        folder / "c++",
        f"""\
{prelude}
for file; do :; done
case $file in ../*) file=$(realpath -sm -- "$file") ;; esac
file=${{file#{shlex.quote(str(source))}}}
preambles={shlex.quote(str(folder / choosing.FOLDER))}${{file%/*}}
if [ -d "$preambles" ] && header=$({find} "$preambles" {plain} "$@") &&
    warnings=$({shlex.join(clang)} -include-pch "$header" "$@" 2>&1); then
    [ -z "$warnings" ] || printf '%s\\n' "$warnings" >&2
    exit 0
fi
exec {shlex.join(clang)} "$@\"""",
    )
