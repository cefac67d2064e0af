"""The default cross compiler: zig's clang and lld behind ordinary `cc` and `c++` commands."""

import shlex
import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from crossdock.fetch import packaged
from crossdock.fetch.notices import Notices
from crossdock.hardware.architectures import Arch
from crossdock.support import files
from crossdock.support.cache import store
from crossdock.toolchains import gcc_habits, scripts, sysroot
from crossdock.toolchains.system_libraries import SystemLibraries
from crossdock.toolchains.toolchain import Toolchain


def write_toolchain(
    arch: Arch,
    glibc: str,
    folder: Path,
    build_tree: Path,
    extra: SystemLibraries = SystemLibraries(),  # noqa: B008
    more_flags: Sequence[str] = (),
) -> Toolchain:
    """Write the commands for a Linux target into `folder`."""
    processor, _, system = arch.triplet.partition("-")
    target = f"{arch.zig}-{system}.{glibc}"
    flags = [
        f"--target={processor}-unknown-{system}",
        f"--ld-path={scripts.write_linker(folder / 'ld.lld', target)}",
        *arch.flags,
        *more_flags,
    ]
    # The $ puts a flag after the command's own, so a project's copy of a library comes first.
    for last in (gcc_habits.write_libraries(folder / "lib"), *extra.library_folders):
        flags += ["$-Xlinker", f"$-L{last}"]
    # Debian's headers come last, so that the C library is ours and not theirs.
    last_flags = [f"-idirafter{headers}" for headers in extra.header_folders]
    toolchain = write_commands(sysroot.c_runtime(target), flags, folder, build_tree, last_flags)
    strip, objcopy = scripts.write_binutils(folder)
    # A vendored configure script is seldom given --host, and would try to run what it compiles.
    (folder / "config.site").write_text(f"cross_compiling=yes\nhost_alias={arch.triplet}\n")
    return replace(
        toolchain,
        env={**toolchain.env, "OBJCOPY": str(objcopy), "CONFIG_SITE": str(folder / "config.site")},
        versions={**toolchain.versions, **extra.versions},
        roots=(*toolchain.roots, *extra.roots),
        pkg_config=extra.pkg_config,
        library_folders=(sysroot.cxx_runtime_path(target) / "shared", *extra.library_folders),
        notices=_with_cxx_runtime(extra.notices, folder),
        programs=(strip, objcopy),
    )


def _with_cxx_runtime(notices: Notices, folder: Path) -> Notices:
    own = files.fresh_folder(folder / "notices/libc++")
    shutil.copyfile(packaged.zig().parent / "lib/libcxx/LICENSE.TXT", own / "copyright")
    return replace(notices, of_library={**notices.of_library, sysroot.SHARED_CXX_RUNTIME: own})


def write_commands(
    root: Path,
    target_flags: Sequence[str],
    folder: Path,
    build_tree: Path,
    last_flags: Sequence[str] = (),
) -> Toolchain:
    """What every system's toolchain shares. `root` is its sysroot."""
    zig = packaged.zig()
    flags = [
        *target_flags,
        f"--sysroot={root}",
        *("-stdlib++-isystem", str(gcc_habits.write_headers(folder / "include"))),
        *sysroot.header_flags(root),
        # Flags that only GCC knows must not stop a build that has -Werror.
        "-Wno-unknown-warning-option",
        "-Wno-ignored-optimization-argument",
        "-stdlib=libc++",
        "-fuse-ld=lld",
        f"-ffile-prefix-map={build_tree}=.",
        f"-ffile-prefix-map={zig.parent}=zig",
        f"-ffile-prefix-map={store.tools()}=tools",
        *last_flags,
    ]
    # Flags from a configuration file draw no warning when a command has no use for them.
    config = folder / "clang.cfg"
    config.write_text("".join(f"{_quoted(flag)}\n" for flag in flags))
    clang = (str(zig), "clang", "--no-default-config", f"--config={config}")
    prelude = gcc_habits.flag_filter(has_static_libc="-linux-gnu" not in target_flags[0])
    programs = {
        "CC": files.write_script(folder / "cc", f'{prelude}\nexec {shlex.join(clang)} "$@"'),
        "CXX": scripts.write_cxx(
            folder, prelude, [*clang, "--driver-mode=g++"], build_tree / "source"
        ),
        "AR": files.write_launcher(folder / "ar", zig, "ar"),
        "RANLIB": files.write_launcher(folder / "ranlib", zig, "ranlib"),
        "STRIP": files.write_script(
            folder / "strip", "# Release builds are stripped by the linker."
        ),
    }
    env = {name: str(path) for name, path in programs.items()}
    return Toolchain(kind="zig", env=env, versions=packaged.versions("ziglang"), roots=(root,))


def _quoted(flag: str) -> str:
    return '"{}"'.format(flag.replace("\\", "\\\\").replace('"', '\\"'))
