"""Each architecture is one row: what every tool calls it, and the CPU models that it has."""

from dataclasses import dataclass

from crossdock.hardware import cpus
from crossdock.hardware.cpus import HOST, Cpu


@dataclass(frozen=True, kw_only=True)
class Arch:
    name: str  # ends a platform's name
    machine: str  # `uname -m` on Linux, and the end of a wheel's tag
    triplet: str  # in Debian's library folders and the names of extension modules
    zig: str
    family: str = ""  # Meson's name, where that is not zig's
    rust: str  # its target with glibc
    qemu: str
    debian: str
    rpm: str = ""  # where that is not `machine`
    conda: str = ""  # conda-forge's Linux folder, where its Python can be installed
    elf: str  # the ELF header's machine, as LIEF names it
    bits: int = 64
    byte_order: str = "little"
    long_double: int = 16  # its size on Linux
    max_align: int = 16
    largest_page: int = 4096  # that a kernel may use
    glibc: str = "2.17"  # the oldest that manylinux has for it
    zig_glibc: str = "2.17"  # the oldest whose symbols zig will list
    image_glibc: str = "2.28"  # that of cibuildwheel's default image
    python: str = ""  # the one to test in by default, where Debian lacks parts of the usual one
    flags: tuple[str, ...] = ()  # for clang; they select the baseline CPU
    # compiler-rt's file that detects CPU features, where libgcc's does not agree with clang.
    cpu_model: str = ""
    debian_13_flags: tuple[str, ...] = ()  # match its libraries, where their ABI is not manylinux's
    models: tuple[Cpu, ...]
    tested_on: tuple[str, ...] = ()  # by default, from the baseline up; else on every model


_TABLE = (
    Arch(
        name="x64", machine="x86_64", triplet="x86_64-linux-gnu", zig="x86_64", qemu="x86_64",
        debian="amd64", conda="linux-64", elf="X86_64",
        models=cpus.X64, tested_on=("x86-64", "haswell", HOST.name),
        rust="x86_64-unknown-linux-gnu",
    ),
    Arch(
        name="arm64", machine="aarch64", triplet="aarch64-linux-gnu", zig="aarch64", qemu="aarch64",
        debian="arm64", conda="linux-aarch64", elf="AARCH64", largest_page=65536,
        flags=("-mno-outline-atomics",), cpu_model="aarch64",
        models=cpus.ARM64, tested_on=("cortex-a53", "cortex-a76", HOST.name),
        rust="aarch64-unknown-linux-gnu",
    ),
    Arch(
        name="riscv64", machine="riscv64", triplet="riscv64-linux-gnu", zig="riscv64",
        qemu="riscv64", debian="riscv64", elf="RISCV", glibc="2.31", image_glibc="2.39",
        flags=("-march=rv64gc", "-mabi=lp64d"), cpu_model="riscv",
        models=cpus.RISCV64, tested_on=("rv64gc", "rvv-256"),
        rust="riscv64gc-unknown-linux-gnu",
    ),
    Arch(
        name="s390x", machine="s390x", triplet="s390x-linux-gnu", zig="s390x", qemu="s390x",
        debian="s390x", elf="S390", byte_order="big", max_align=8, python="3.11",
        flags=("-march=z196",),
        # Published wheels need the vector facility, so a dependency could not load on the older.
        models=(
            Cpu("s390x", "big-endian z14: the vector facility", "qemu,vxeh2=off", title="IBM z14"),
            Cpu("z196", "big-endian, no vector facility", "qemu,vx=off,vxeh=off,vxeh2=off"),
        ),
        tested_on=("s390x",),
        rust="s390x-unknown-linux-gnu",
    ),
    Arch(
        name="ppc64le", machine="ppc64le", triplet="powerpc64le-linux-gnu", zig="powerpc64le",
        qemu="ppc64le", debian="ppc64el", elf="PPC64", zig_glibc="2.19", python="3.15",
        family="ppc64", largest_page=65536, flags=("-mcpu=power8",),
        models=(
            Cpu("power8", "POWER8: VSX", "power8", title="IBM POWER8"),
            Cpu("power10", "POWER10: MMA", "power10", title="IBM POWER10"),
        ),
        rust="powerpc64le-unknown-linux-gnu",
    ),
    Arch(
        name="armv7", machine="armv7l", triplet="arm-linux-gnueabihf", zig="arm", qemu="arm",
        debian="armhf", rpm="armv7hl", elf="ARM", bits=32, glibc="2.31", image_glibc="2.31",
        long_double=8, max_align=8,
        flags=("-march=armv7-a", "-mfpu=vfpv3-d16"),
        debian_13_flags=("-D_TIME_BITS=64", "-D_FILE_OFFSET_BITS=64"),
        models=(
            Cpu("cortex-a9", "Armv7: VFPv3, no NEON", "cortex-a9,neon=off,vfp-d32=off",
                title="Arm Cortex-A9"),
            Cpu("cortex-a15", "Armv7: VFPv4, NEON", "cortex-a15", title="Arm Cortex-A15"),
        ),
        rust="armv7-unknown-linux-gnueabihf",
    ),
    Arch(
        name="x86", machine="i686", triplet="i386-linux-gnu", zig="x86", qemu="i386",
        debian="i386", elf="I386", bits=32, long_double=12, flags=("-march=i686",),
        models=(Cpu("i686", "32-bit x86: SSE3, nothing later", "qemu32"),),
        rust="i686-unknown-linux-gnu",
    ),
)  # fmt: skip

ARCHES = frozendict((arch.name, arch) for arch in _TABLE)
CPUS = frozendict((cpu.name, cpu) for cpu in (HOST, *(*arch.models for arch in _TABLE)))
BASELINES = tuple(name for name, cpu in CPUS.items() if cpu.march)
