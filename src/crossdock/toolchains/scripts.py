"""The shell scripts that stand between a build and zig's programs."""

import shlex
import sys
from pathlib import Path

import crossdock
from crossdock.fetch import packaged
from crossdock.support import files
from crossdock.support.cache import store
from crossdock.toolchains import sysroot
from crossdock.toolchains.precompiled_headers import choosing

# Set to 1, it makes every C++ binary of a build use the shared runtime.
SHARE_CXX_RUNTIME = "CROSSDOCK_SHARE_CXX_RUNTIME"
# Modules that builds run.
_BINUTILS = "crossdock.toolchains.binutils"
_PRECOMPILING = "crossdock.toolchains.precompiled_headers.precompiling"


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


def write_linker(path: Path, target: str) -> Path:
    runtime = shlex.quote(str(sysroot.cxx_runtime_path(target)))
    make_runtime = module_command(sysroot.__name__, target)
    # A lone program or module carries its own C++ runtime. Once a shared library is involved,
    # objects and exceptions can cross to another binary, and they must all use one.
    return files.write_script(
        path,
        f"""\
runtime={runtime}
case " $* " in *" -lc++ "* | *" @"*)
    [ -d "$runtime" ] || {shlex.join(make_runtime)} || exit
esac
shared=${SHARE_CXX_RUNTIME}
for word; do
    case $word in
    -soname | -soname=* | --soname*) shared=1 ;;
    *.so | *.so.[0-9]*) [ "$last" = -o ] || [ "$last" = -dynamic-linker ] || shared=1 ;;
    esac
    last=$word
done
exec {shlex.quote(str(packaged.zig()))} ld.lld --gc-sections -z now --undefined-version "$@" \\
    ${{shared:+"-L$runtime/shared"}} "-L$runtime\"""",
    )


def write_binutils(folder: Path) -> tuple[Path, ...]:
    strip = f"""\
# Release builds are stripped by the linker, which leaves nothing to do here.
[ $# = 1 ] && [ -f "$1" ] && ! grep -qF .symtab -- "$1" && exit
exec {shlex.join(module_command(_BINUTILS, "strip"))} "$@\""""
    objcopy = files.write_launcher(folder / "objcopy", *module_command(_BINUTILS, "objcopy"))
    return files.write_script(folder / "strip", strip), objcopy
