"""The toolchain for Windows: zig's clang and upstream lld, with MinGW-w64 and libc++."""

import platform
import shlex
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from crossdock.fetch import llvm
from crossdock.hardware.architectures import ARCHES, Arch
from crossdock.support import files, process
from crossdock.support.cache import store
from crossdock.toolchains import clang, compiled_libraries, libcxx, scripts, sysroot
from crossdock.toolchains.linux.system_libraries import SystemLibraries
from crossdock.toolchains.mingw import from_source, msvc_abi, runtime
from crossdock.toolchains.toolchain import Toolchain

# Windows loads one DLL of each name into a process, so another release must have another name.
_SHARED_LIBCXX = f"libc++-{llvm.RELEASE}%s.dll"
_NARROW = "-ld64"  # marks the libc++ whose `long double` is MSVC's
# A DLL cannot export weak symbols, so each binary gets these from the import library.
_REPLACEABLE = ("stdlib_new_delete", "verbose_abort")
_CXX_NAMES = ("c++", "stdc++", "c++abi", "supc++", "c++fs", "stdc++fs")


def write_toolchain(
    arch: Arch, folder: Path, build_tree: Path, like_msvc: bool, packages: Sequence[str] = ()
) -> Toolchain:
    """`like_msvc` is for code that shares a process and its types with what MSVC built."""
    variant = _NARROW * (like_msvc and msvc_abi.has_wider_long_double(arch))
    root, cxx = runtime.c_runtime(arch), _libcxx_entry(arch, variant)
    flags = [*runtime.target_flags(arch, root), "--unwindlib=none"]
    flags += msvc_abi.flags(arch, folder, runtime.header_folders(root)) if like_msvc else []
    extra = _system_libraries(arch, like_msvc, packages)
    flags += [f"-idirafter{headers}" for headers in extra.header_folders]
    flags += [f"-L{libraries}" for libraries in extra.library_folders]
    # The same objects then serve the DLL and the static library. lld imports what they need.
    flags += libcxx.header_flags(root, DISABLE_VISIBILITY_ANNOTATIONS=1)
    flags += ["-D_LIBCXXABI_DISABLE_VISIBILITY_ANNOTATIONS"]
    windres = [f"--target={arch.machine}-w64-mingw32", f"--preprocessor={folder / 'cc'}"]
    windres += [f"--preprocessor-arg={flag}" for flag in ("-E", "-xc", "-DRC_INVOKED")]
    tools = {
        "RC": files.write_launcher(folder / "windres", *llvm.command("llvm-windres"), *windres),
        "STRIP": files.write_launcher(folder / "strip", *llvm.command("llvm-strip")),
    }
    linker = _linker(arch, variant, root, files.fresh_folder(folder / "lib"))
    prelude = msvc_abi.STATIC_CXX_IN_MODULES * like_msvc
    toolchain = clang.write_commands(
        root, flags, folder, build_tree, linker=linker, tools=tools, prelude=prelude
    )
    return replace(
        toolchain,
        env={**toolchain.env, "WINEPATH": f"Z:{cxx}"},  # for what a build runs
        versions={**toolchain.versions, **extra.versions, "lld": llvm.lld_version()},
        roots=(*toolchain.roots, *extra.roots),
        pkg_config=extra.pkg_config,
        library_folders=(cxx,),
        ships_cxx_runtime=True,
        notices=extra.notices | libcxx.notices(cxx, _SHARED_LIBCXX % variant),
        link_folder=folder / "lib",
        build_tree=build_tree,
    )


def _system_libraries(arch: Arch, like_msvc: bool, packages: Sequence[str]) -> SystemLibraries:
    edit = msvc_abi.LIBFFI_EDITS.get(arch.name)
    target = compiled_libraries.Target(
        f"windows-{arch.name}{'-modules' * like_msvc}",
        partial(write_toolchain, arch, like_msvc=like_msvc),
        "Windows",
        (f"--host={arch.machine}-w64-mingw32", f"--build={platform.machine()}-linux-gnu"),
        {"libffi-dev": edit} if like_msvc and edit else {},
    )
    return compiled_libraries.system_libraries(target, packages)


def supply(arch_name: str, variant: str, folder: str, *libraries: str) -> None:
    """Put into `folder` those of a link's libraries that are ours, but not in the sysroot."""
    arch = ARCHES[arch_name]
    for name in libraries:
        path = Path(folder, f"lib{name}.a")
        usual = runtime.c_runtime(arch) / "lib" / path.name.lower()
        with store.locked(path, path.name):
            if path.exists():
                continue
            if name in _CXX_NAMES:
                path.with_suffix(".dll.a").symlink_to(_libcxx(arch, variant) / "libc++.dll.a")
                path.symlink_to(_libcxx(arch, variant) / "libc++.a")
            elif usual.exists():  # Windows takes a name in any case
                path.symlink_to(usual)
            elif not runtime.is_packaged(arch):
                from_source.write_import_library(arch, name.lower(), path)


def _linker(arch: Arch, variant: str, root: Path, own: Path) -> str:
    as_gnu_ld = "--stack=2097152"  # lld's default is half of that
    lld = shlex.join(map(str, [*llvm.command("ld.lld"), "--no-insert-timestamp", as_gnu_ld]))
    supplying = shlex.join(scripts.call(supply, arch.name, variant, str(own)))
    script = f"""\
lib={shlex.quote(str(root / "lib"))} own={shlex.quote(str(own))} missing=
{scripts.LIST_LIBRARIES}
for name in $libraries; do
    [ -e "$lib/lib$name.a" ] || [ -s "$own/lib$name.a" ] || missing="$missing $name"
done
[ -z "$missing" ] || {supplying} $missing || exit
set -- "$@" "-L$own"
"""
    if runtime.is_packaged(arch):
        return f'{script}exec {lld} "$@"'
    extras = from_source.extras_entry(arch)
    return f"""\
{script}{{ said=$({lld} "$@" 2>&1 >&3); }} 3>&1
status=$?
case $status:$said in [!0]*"undefined symbol"*)
    {scripts.provide(extras, from_source.extras, arch.name, str(root))}
    exec {lld} "$@" {shlex.quote(str(extras / "libmingwex.a"))}
esac
[ -z "$said" ] || printf '%s\\n' "$said" >&2
exit $status"""


def _libcxx_entry(arch: Arch, variant: str) -> Path:
    return store.tools() / libcxx.entry_name(f"windows-{arch.name}{variant}")


def _libcxx(arch: Arch, variant: str) -> Path:
    name, what = _libcxx_entry(arch, variant).name, f"libc++ for windows-{arch.name}"
    return store.provide(name, what, partial(_fill_libcxx, arch, variant))


def _fill_libcxx(arch: Arch, variant: str, entry: Path) -> None:
    with files.scratch_folder() as scratch:
        commands = write_toolchain(arch, scratch, scratch, like_msvc=bool(variant)).env
        # MinGW has its own __cxa_thread_atexit.
        archive = libcxx.compile_runtime(
            commands["CXX"], entry, (), "libcxx/src/support/win32", "cxa_thread_atexit.cpp"
        )
        # lld exports nothing of an archive that has a runtime's name.
        (scratch / "whole.a").symlink_to(archive)
        whole = "-Wl,--export-all-symbols,--whole-archive,whole.a,--no-whole-archive"
        link = [commands["CC"], "-shared", "-s", whole, "-Wl,--out-implib,libc++.dll.a"]
        process.run([*link, "-o", entry / (_SHARED_LIBCXX % variant)], cwd=scratch)
        process.run([commands["AR"], "x", archive], cwd=scratch)
        weak = (path for name in _REPLACEABLE for path in scratch.glob(f"*-{name}.o"))
        sysroot.add_to_archive((scratch / "libc++.dll.a").move_into(entry), *weak)
