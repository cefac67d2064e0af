"""A runner whose programs start under gdb: through QEMU's stub, or directly on the host CPU."""

import re
import shlex
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from crossdock.fetch import gdb
from crossdock.hardware.cpus import HOST, Cpu
from crossdock.manifest import Verified
from crossdock.python import guest
from crossdock.runners.selection import Runner
from crossdock.support import files
from crossdock.systems import host_platform
from crossdock.systems.base import System

# In a folder of symbols: each binary's, where gdb looks for them, and sources that the build wrote.
BY_ID, GENERATED = ".build-id", "generated"
# The vendor's QEMU is left out: one too old for Unix sockets would open a TCP port.
_WITH_STUB = ("qemu", "ime", "phone")
_SCRIPT = Path(guest.__file__).with_name("backtrace.py")
_SETTINGS = (
    *("set debuginfod enabled off", "set auto-load off", "set charset UTF-8"),
    *("set confirm off", "set pagination off", "set breakpoint pending on"),
    *("set print thread-events off", "unset environment LINES", "unset environment COLUMNS"),
)
_SPARE_CHILDREN = """\
[ "${CROSSDOCK_DEBUGGED:-$$}" = $$ ] || exec "$@"
export CROSSDOCK_DEBUGGED=$$"""
# QEMU looks for a library under the root and then at its plain path. So does gdb, if it runs in /.
_FOR_QEMU = """\
emulator=$1
shift
socket=$(mktemp -u "$folder/XXXXXXXX")
listens() {{
    until [ -S "$socket" ]; do kill -0 "$1" 2>/dev/null && sleep 0.05 || return; done
}}
attach() (
    here=$PWD
    cd / && exec {gdb} -iex "set sysroot $root" -iex "set solib-search-path $here" \\
        "$@" "$program"
)"""
# The program keeps this process, with its streams and its exit status, and gets no child.
_TRACE_QEMU = """\
({{
    listens $$ && attach --batch -x {script} \\
        -ex "python trace('{signal}', '$folder', '$socket')" || kill -9 $$
}} </dev/null >>"$folder/log" 2>&1 &)
exec "$emulator" -g "$socket" "$@\""""
_FOR_HOST = """\
debug() {{
    exec {gdb} -x {script} -ex "python find_behind_loader(r'''$program''')" "$@"
}}"""
_TRACE_HOST = """\
debug --batch -iex "set logging file $folder/log" -iex "set logging redirect on" \\
    -iex "set logging enabled on" -ex "python trace('{signal}', '$folder')" --args "$@\""""
# A shell would start QEMU with no input, and deaf to the Ctrl-C that stops it for gdb.
_ATTACH_QEMU = """\
exec 3<&0
env --default-signal=INT "$emulator" -g "$socket" "$@" <&3 3<&- &
trap 'kill -9 $! 2>/dev/null' EXIT
trap : INT
listens $! && attach -ex "target remote $socket" {hint}"""
_ATTACH_HOST = 'debug -ex starti {hint} --args "$@"'
_HINT = r"echo The program waits at its start. Type continue to run it, and bt after a crash.\n"


@dataclass(frozen=True)
class Symbols:
    folder: Path  # holds BY_ID and GENERATED, if the build left any
    source: Path  # a copy of the matrix's folder
    prefix: Path  # where that lay under a build's source/


@dataclass(frozen=True)
class Debugged:
    inner: Runner
    folder: Path  # only its owner can enter it

    @property
    def how(self) -> Verified:
        return self.inner.how

    def command(self, program: Path, called: Path | None = None) -> list[str | Path]:
        words = self.inner.command(program, called)
        root = words[words.index("-L") + 1] if "-L" in words else "/"
        return [self.folder / "start", program, root, *words]

    def versions(self) -> Mapping[str, str]:
        return self.inner.versions()


def can_debug(cpu: Cpu, system: System) -> bool:
    return system.is_elf and host_platform().can_build and (cpu is HOST or cpu.runner in _WITH_STUB)


@contextmanager
def debugged(
    runner: Runner, cpu: Cpu, symbols: Symbols, signal: str = "", children: bool = False
) -> Iterator[Debugged]:
    """With `signal`, a program that it kills leaves a report in the folder. Without, gdb prompts.

    `children` puts under gdb the programs that another of the target's starts, too.
    """
    with _private_folder() as folder:
        settings = folder / "settings.gdb"
        settings.write_text("\n".join([*_SETTINGS, *_places(symbols, folder), ""]))
        if cpu is HOST:
            body = f"{_FOR_HOST}\n{_TRACE_HOST if signal else _ATTACH_HOST}"
        else:
            body = f"{_FOR_QEMU}\n{_TRACE_QEMU if signal else _ATTACH_QEMU}"
        body = body.format(
            gdb=shlex.join(map(str, [*gdb.command(), "-ix", settings])),
            script=shlex.quote(str(_SCRIPT)),
            signal=signal,
            hint=shlex.join(["-ex", _HINT]),
        )
        lines = [f"folder={folder} program=$1 root=$2", "shift 2"]
        lines += [_SPARE_CHILDREN] * (not children)
        files.write_script(folder / "start", "\n".join([*lines, body]))
        yield Debugged(runner, folder)


@contextmanager
def _private_folder() -> Iterator[Path]:
    # A socket's path has to be short, and gdb would take one with a colon for a TCP address.
    is_plain = re.fullmatch(r"/[\w./-]{1,60}", tempfile.gettempdir(), re.ASCII)
    parent = None if is_plain else "/tmp"
    with tempfile.TemporaryDirectory("", "crossdock-", parent, ignore_cleanup_errors=True) as name:
        yield Path(name)


def _places(symbols: Symbols, folder: Path) -> Iterator[str]:
    """Through links, since gdb has no way to quote some paths."""
    (folder / "symbols").symlink_to(symbols.folder)
    # Debug information names each file from the top of the build's folder.
    (folder / "tree/build").mkdir(parents=True)
    (link := folder / "tree/source" / symbols.prefix).parent.mkdir(parents=True, exist_ok=True)
    link.symlink_to(symbols.source)
    yield f"set debug-file-directory {folder}/symbols"
    trees = (folder / "tree", folder / "symbols" / GENERATED)
    yield f"set directories {':'.join(str(tree) for tree in trees if tree.is_dir())}"
