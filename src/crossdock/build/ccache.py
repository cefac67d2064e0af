"""ccache in front of the compilers, which gives a build in an empty folder its speed back."""

import shlex
from pathlib import Path

from crossdock.fetch import build_tools
from crossdock.support import files
from crossdock.support.cache.keys import digest

_SETTINGS = {
    # Direct mode would miss a new header that shadows the one that it remembers.
    "CCACHE_NODIRECT": "1",
    "CCACHE_NOHASHDIR": "1",
    "CCACHE_CONFIGPATH": "/dev/null",
    "CCACHE_MAXSIZE": "2G",
}


def write_launcher(tree: Path, objects: Path, *settings: object) -> Path:
    """A command that takes a compiler and its arguments. `settings` also shape what it makes."""
    own = (path for path in files.walk(tree / "toolchain") if path.is_file())
    texts = [(path.relative_to(tree), files.lenient_text(path)) for path in own]
    key = digest([(name, text.replace(str(tree), "")) for name, text in texts], settings)
    variables = _SETTINGS | {"CCACHE_DIR": str(objects), "CCACHE_BASEDIR": str(tree)}
    script = f"""\
tree={shlex.quote(str(tree))}
export {" ".join(f"{name}={shlex.quote(value)}" for name, value in variables.items())}
export CCACHE_NAMESPACE="{key} ${{PWD#"$tree"}}"
case $1 in "$tree"/toolchain/*)
    export CCACHE_COMPILERTYPE=clang CCACHE_COMPILERCHECK="string:${{1#"$tree"}}"
esac
# CMake's probes have random names, so their objects are never asked for again.
case $PWD in */CMakeScratch/*) exec "$@"; esac
# Debug information has columns and checksums, which the preprocessor's output does not show.
case " $* " in *" -g"*)
    [ -n "$CCACHE_COMPILERTYPE" ] || exec "$@"
    text=$("$@" -E -frewrite-includes -o - 2>/dev/null | grep -v '^# [0-9]' | sha256sum)
    CCACHE_NAMESPACE="$CCACHE_NAMESPACE $text"
esac
exec {shlex.join(map(str, build_tools.command("ccache")))} "$@\""""
    return files.write_script(tree / "ccache", script)
