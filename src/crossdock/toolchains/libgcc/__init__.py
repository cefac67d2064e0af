"""The compiler's runtime for ELF targets: helper routines, start-up files and the unwinder."""

import shutil
from functools import partial
from pathlib import Path

from crossdock.fetch import debian, llvm, packaged
from crossdock.hardware.architectures import Arch
from crossdock.support import files, process
from crossdock.support.cache import store
from crossdock.toolchains import sysroot

_GCC = 14
_MEMSET = Path(__file__).with_name("memset.c")
_KEPT = ("crt*.o", "libgcc.a", "libgcc_eh.a", "libatomic.a")


def target_flags(arch: Arch) -> list[str]:
    processor, _, system = arch.triplet.partition("-")
    return [f"--target={processor}-unknown-{system}", *arch.flags]


def runtime_suffix(arch: Arch) -> str:
    """What clang calls the architecture in its runtime libraries' names."""
    processor = arch.triplet.partition("-")[0]
    return {"arm": "armhf"}.get(processor, processor)


def runtime(arch: Arch) -> Path:
    """A folder of GCC's own files, from Debian's cross compiler."""
    name = sysroot.entry_name(f"libgcc{_GCC}", arch.name)
    return store.provide(name, f"libgcc for {arch.name}", partial(_fill, arch))


def start_sysroot(arch: Arch, root: Path) -> Path:
    """Give `root` a library folder that has the compiler's runtime."""
    lib, own = files.fresh_folder(root / "usr/lib"), runtime(arch)
    for path in own.glob("*.[ao]"):
        shutil.copyfile(path, lib / path.name)
    sysroot.record_versions(root, sysroot.versions(own))
    sysroot.write_empty(lib, "libssp.a", "libssp_nonshared.a")  # libc has the stack protector
    return lib


def stand_in_for_builtins(arch: Arch, root: Path, target: list[str]) -> None:
    # In clang's older layout. CMake would take the newer one's folder for Debian's triplet.
    folder = sysroot.builtins(root, target).parent
    folder = folder.rename(folder.with_name("linux"))
    (folder / f"libclang_rt.builtins-{runtime_suffix(arch)}.a").write_text("INPUT(-lgcc)\n")


def _fill(arch: Arch, folder: Path) -> None:
    packages = [f"libgcc-{_GCC}-dev-{arch.debian}-cross", f"libgcc-s1-{arch.debian}-cross"]
    with files.scratch_folder() as root:
        debian.extract_alone(f"libgcc for {arch.name}", debian.host_arch(), packages, root)
        patterns = (*(f"lib/gcc-cross/*/{_GCC}/{name}" for name in _KEPT), "*/lib/libgcc_s.so.1")
        for path in (path for pattern in patterns for path in root.glob(f"usr/{pattern}")):
            shutil.copyfile(path, folder / path.name)
        versions = {"libgcc": debian.version(root, packages[0])}
    if arch.cpu_model:
        versions["compiler-rt"] = _add_cpu_model(arch, folder / "libgcc.a")
    sysroot.record_versions(folder, versions)


def _add_cpu_model(arch: Arch, archive: Path) -> str:
    """Put compiler-rt's first in `archive`, where the linker prefers it. Gives its version."""
    package, member = f"libclang-rt-{llvm.RELEASE}-dev", f"{arch.cpu_model}.c.o"
    with files.scratch_folder() as root:
        what, name = f"compiler-rt for {arch.name}", f"libclang_rt.builtins-{arch.zig}.a"
        debian.extract_alone(what, arch.debian, [package], root, only=[f"*/{name}"])
        builtins = next(root.glob(f"usr/lib/**/{name}"))
        process.run([packaged.zig(), "ar", "x", builtins, member], cwd=root)
        flags = (*target_flags(arch), "-O2", "-fPIC", "-Wall", "-Wextra", "-Werror")
        process.run([packaged.zig(), "clang", *flags, "-c", _MEMSET], cwd=root)
        link = ("ld.lld", "-r", "--wrap=memset", member, "memset.o", "-o", "cpu_model.o")
        process.run([packaged.zig(), *link], cwd=root)
        sysroot.add_to_archive(archive, root / "cpu_model.o", archive.move(root / archive.name))
        return debian.version(root, package)
