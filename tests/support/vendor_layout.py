"""Debian's cross GCC and stock QEMU, in the folders that SpacemiT's downloads have."""

import shlex

from crossdock.fetch import debian, qemu
from crossdock.support import files
from crossdock.systems import host_platform


def spacemit_tools(folder):
    """The two variables that name the tools."""
    host = host_platform()
    root = debian.unpacked(
        "Debian's cross GCC",
        host.arch.debian,
        ["gcc-14-riscv64-linux-gnu", "libc6-dev-riscv64-cross"],
        finish=_make_a_sysroot,
        variant="sysroot",
    )
    # These programs need Debian's libc, which may be newer than this machine's.
    libraries = root / f"usr/lib/{host.arch.triplet}"
    start = (next(libraries.glob("ld-linux*.so.?")), "--library-path", libraries)
    tools, helpers = folder / "toolchain", folder / "helpers"
    wrapper = files.write_launcher(helpers / "start", *start)
    files.write_launcher(helpers / "ld", *start, root / "usr/bin/riscv64-linux-gnu-ld")
    gcc = (root / "usr/bin/riscv64-linux-gnu-gcc-14", f"-B{helpers}", "-wrapper", wrapper)
    files.write_launcher(tools / "bin/riscv64-unknown-linux-gnu-gcc", *start, *gcc)
    for name in ("strip", "ar", "ranlib"):
        program = root / f"usr/bin/riscv64-linux-gnu-{name}"
        files.write_launcher(tools / f"bin/riscv64-unknown-linux-gnu-{name}", *start, program)
    (tools / "sysroot").symlink_to(root)
    files.write_script(
        folder / "qemu/bin/qemu-riscv64",
        f'echo "$@" >> {shlex.quote(str(folder / "qemu/calls"))}\n'
        f'exec {shlex.quote(str(qemu.program("riscv64")))} "$@"',
    )
    return {"RISCV_ROOT_PATH": str(tools), "QEMU_ROOT_PATH": str(folder / "qemu")}


def _make_a_sysroot(root):
    for library in root.glob("usr/riscv64-linux-gnu/lib/*.so.*"):
        (root / "usr/lib" / library.name).symlink_to(f"../riscv64-linux-gnu/lib/{library.name}")
