"""What stands in front of the compilers: ccache, and a guard against the machine's own files."""

import shlex
import shutil
from pathlib import Path

from crossdock.fetch import build_tools
from crossdock.support import files
from crossdock.support.cache.keys import digest
from crossdock.support.jobserver import JobServer
from crossdock.toolchains.toolchain import Toolchain

_CCACHE = {
    # Direct mode would miss a new header that shadows the one that it remembers.
    "CCACHE_NODIRECT": "1",
    "CCACHE_NOHASHDIR": "1",
    "CCACHE_CONFIGPATH": "/dev/null",
    "CCACHE_MAXSIZE": "2G",
    # By name, since ccache would split a path at its spaces.
    "CCACHE_PREFIX": "crossdock-compile",
    "CCACHE_PREFIX_CPP": "crossdock-preprocess",
}
_USUAL_NAMES = {
    "CC": ("cc", "gcc", "clang"),
    "CXX": ("c++", "g++", "clang++"),
    "AR": ("ar",),
    "RANLIB": ("ranlib",),
}
# A build that names /usr/include/libxml2 means the target's. Its plain folders are searched anyway.
_TO_THE_TARGET = r"""
for word; do
    shift
    case $last$word in
    -[IL] | -isystem | -idirafter) last=$word; continue ;;
    -I/usr/include | -I/usr/include/ | -isystem/usr/include | -idirafter/usr/include) ;;
    -I/usr/include/* | -isystem/usr/include/* | -idirafter/usr/include/*)
        set -- "$@" "-idirafter$root/${word#*/}" ;;
    -L/usr/lib* | -L/lib*) set -- "$@" "-L$root/${word#*/}" ;;
    -[IL]/usr/local/include* | -isystem/usr/local/include* | -L/usr/local/lib*) ;;
    -[IL]/opt/local/* | -[IL]/opt/homebrew/*) ;;
    /usr/lib*.a | /usr/lib*.so* | /usr/local/lib*.a | /usr/local/lib*.so | /lib*.so*)
        echo "error: $word is this machine's; name its package under 'packages'" >&2; exit 1 ;;
    *) set -- "$@" ${last:+"$last"} "$word" ;;
    esac
    last=
done"""


# Builds for several Pythons reach the same file at about the same time. The first to name its
# preprocessed text compiles it, and the others wait for that lock and then find it in the cache.
_PREPROCESS = """\
"$@" || exit
for word; do
    [ "$last" != -o ] || text=$word
    last=$word
done
first="${CROSSDOCK_LOCK%/*}/$(cksum <"$text")"
# The lock may be our own: ccache preprocesses for each -arch, and process IDs come round again.
[ "$first" -ef "$CROSSDOCK_LOCK" ] ||
    { ln "$CROSSDOCK_LOCK" "$first" || flock --shared "$first" true; } 2>/dev/null
exit 0"""


def write_launcher(
    tree: Path, toolchain: Toolchain, objects: Path, jobs: JobServer, *settings: object
) -> Path:
    """A command that takes a compiler and its arguments. `settings` also shape what it makes."""
    own = (path for path in files.walk(tree / "toolchain") if path.is_file())
    texts = [(path.relative_to(tree), files.lenient_text(path)) for path in own]
    texts = [(name, text.replace(str(tree), "")) for name, text in texts]
    key = digest(texts, dict(toolchain.versions), settings)
    variables = _CCACHE | {"CCACHE_DIR": str(objects), "CCACHE_BASEDIR": str(tree)}
    steps, locks = tree / "compile-steps", jobs.pipe.with_name(f"{jobs.pipe.name}-{objects.name}")
    locks.mkdir(exist_ok=True)
    gate = files.write_script(steps / _CCACHE["CCACHE_PREFIX"], jobs.script(tree))
    files.write_script(steps / _CCACHE["CCACHE_PREFIX_CPP"], _PREPROCESS)
    script = f"""\
tree={shlex.quote(str(tree))}
root={shlex.quote(str(toolchain.roots[-1] if toolchain.roots else tree))}
export {" ".join(f"{name}={shlex.quote(value)}" for name, value in variables.items())}
export CCACHE_NAMESPACE="{key} ${{PWD#"$tree"}}"
case $1 in "$tree"/toolchain/*)
    export CCACHE_COMPILERTYPE=clang CCACHE_COMPILERCHECK="string:${{1#"$tree"}}"
    case " $* " in *[ILmr\\ ]/usr/* | *[L\\ ]/lib* | *[IL\\ ]/opt/*) {_TO_THE_TARGET}
    esac
esac
# One launcher inside another would wait for its own token.
[ -z "$CROSSDOCK_LOCK" ] || exec "$@"
# One that reads a pipe would hold the token that the compiler at its other end waits for.
for word; do [ "$word" != - ] || exec "$@"; done
# Probes have random names, so their objects are never asked for again.
case $PWD in */CMakeScratch/* | */meson-private/*) exec "$@"; esac
case " $* " in *" -c "* | *" @"*) ;; *)
    export CROSSDOCK_LOCK=none
    exec {shlex.quote(str(gate))} "$@"
esac
# Debug information has columns and checksums, which the preprocessor's output does not show.
case " $* " in *" -g"*" -c "* | *" -c"*" -g"*)
    [ -n "$CCACHE_COMPILERTYPE" ] || exec "$@"
    text=$("$@" -E -frewrite-includes -o - 2>/dev/null | grep -v '^# [0-9]' | sha256sum)
    CCACHE_NAMESPACE="$CCACHE_NAMESPACE $text"
esac
export PATH="$PATH":{shlex.quote(str(steps))} CROSSDOCK_LOCK={shlex.quote(str(locks))}/$$
exec 9>>"$CROSSDOCK_LOCK"
flock --nonblock 9 2>/dev/null
exec {shlex.join(map(str, build_tools.command("ccache")))} "$@\""""
    return files.write_script(tree / "launcher", script)


def compilers(launcher: Path, toolchain: Toolchain) -> dict[str, str]:
    """CC and CXX as single words, for the back ends that have no setting for a launcher."""
    folder, tools = launcher.with_name("compilers"), dict(toolchain.env)
    for variable in ("CC", "CXX"):
        path = Path(tools[variable])
        tools[variable] = str(files.write_launcher(folder / path.name, launcher, path))
    for variable, names in _USUAL_NAMES.items():
        for name in names:
            files.write_launcher(folder / "usual-names" / name, tools[variable])
    for_build = {"CC_FOR_BUILD": shutil.which("cc"), "CXX_FOR_BUILD": shutil.which("c++")}
    return {"CC": tools["CC"], "CXX": tools["CXX"]} | {k: v for k, v in for_build.items() if v}
