"""What profile-guided optimisation needs. Each part is fetched when a build first asks for it."""

import os
import shlex
from functools import partial
from pathlib import Path

from crossdock.fetch import debian, llvm
from crossdock.hardware.architectures import ARCHES, Arch
from crossdock.support import files
from crossdock.support.cache import store
from crossdock.toolchains import libgcc, scripts, sysroot

_ARCHIVE = "profile.a"


def linker_prelude(arch: str) -> str:
    """Shell code that puts the runtime's real path among a linker's arguments."""
    archive = shlex.quote(str(_entry(arch) / _ARCHIVE))
    return f"""\
case $* in *libclang_rt.profile*)
    {scripts.provide(_entry(arch), runtime, arch)}
    for word; do
        shift
        case $word in */libclang_rt.profile*.a) word={archive} ;; esac
        set -- "$@" "$word"
    done
esac"""


def write_profdata(folder: Path) -> Path:
    return files.write_launcher(folder / "llvm-profdata", *scripts.call(start_profdata))


def start_profdata(*arguments: str) -> None:
    command = [*map(str, llvm.command("llvm-profdata")), *arguments]
    os.execv(command[0], command)


def runtime(arch: str) -> Path:
    what = f"the profiling runtime for {arch}"
    return store.provide(_entry(arch).name, what, partial(_fill, ARCHES[arch], what))


def _entry(arch: str) -> Path:
    return store.tools() / sysroot.entry_name("profile", f"linux-{arch}")


def _fill(arch: Arch, what: str, folder: Path) -> None:
    with files.scratch_folder() as root:
        debian.extract_alone(what, arch.debian, [f"libclang-rt-{llvm.RELEASE}-dev"], root)
        name = f"libclang_rt.profile-{libgcc.runtime_suffix(arch)}.a"
        next(root.glob(f"usr/lib/llvm-*/**/{name}")).move(folder / _ARCHIVE)
