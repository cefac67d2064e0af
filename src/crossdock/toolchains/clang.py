"""The default cross compiler: zig's clang behind ordinary `cc` and `c++` commands."""

import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path

from crossdock.fetch import packaged
from crossdock.support import files
from crossdock.support.cache import store
from crossdock.toolchains import scripts, sysroot
from crossdock.toolchains.toolchain import Toolchain


def elf_linker() -> str:
    """zig's lld, told to do as GNU ld does where their defaults differ."""
    # -z now lets an ifunc resolver on x64 call a library, whose address would not be ready.
    return (
        f"{shlex.quote(str(packaged.zig()))} ld.lld --undefined-version -z nostart-stop-gc -z now"
    )


def write_commands(
    root: Path,
    target_flags: Sequence[str],
    folder: Path,
    build_tree: Path,
    *,
    linker: str,
    tools: Mapping[str, Path],
    if_static: str = "",
    prelude: str = "",
) -> Toolchain:
    """What every system's toolchain shares. `root` is its sysroot.

    `linker` is the shell code of `ld`. The compilers run `prelude` first, and `if_static` when
    they are given -static.
    """
    zig = packaged.zig()
    flags = [
        *(f"--sysroot={root}", *sysroot.header_flags(root), sysroot.RTLIB, *target_flags),
        *("-fuse-ld=lld", f"--ld-path={files.write_script(folder / 'ld', linker)}"),
        # Warnings and tuning that only GCC knows must not stop a build that has -Werror.
        *("-Wno-unknown-warning-option", "-Wno-ignored-optimization-argument"),
        f"-ffile-prefix-map={build_tree}=.",
        f"-ffile-prefix-map={Path(__file__).parent}=crossdock",
        f"-ffile-prefix-map={zig.parent}=zig",
        f"-ffile-prefix-map={store.tools()}=tools",
    ]
    # Flags from a configuration file draw no warning when a command has no use for them.
    config = folder / "clang.cfg"
    config.write_text("".join(f"{_quoted(flag)}\n" for flag in flags))
    clang = (str(zig), "clang", "--no-default-config", f"--config={config}")
    prelude = f"{scripts.prelude(if_static)}\n{prelude}"
    programs = {
        "CC": files.write_script(folder / "cc", f'{prelude}\nexec {shlex.join(clang)} "$@"'),
        "CXX": scripts.write_cxx(
            folder, prelude, [*clang, "--driver-mode=g++"], build_tree / "source"
        ),
        "AR": files.write_launcher(folder / "ar", zig, "ar"),
        "RANLIB": files.write_launcher(folder / "ranlib", zig, "ranlib"),
        **tools,
    }
    env = {name: str(path) for name, path in programs.items()}
    versions = packaged.versions("ziglang") | sysroot.versions(root)
    return Toolchain(kind="zig", env=env, versions=versions, roots=(root,))


def _quoted(flag: str) -> str:
    return '"{}"'.format(flag.replace("\\", "\\\\").replace('"', '\\"'))
