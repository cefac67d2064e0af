"""What a program can be run on. Families with many models are listed here."""

from collections.abc import Iterator
from dataclasses import dataclass

from crossdock.hardware import hexagon


@dataclass(frozen=True)
class Cpu:
    name: str
    summary: str
    qemu: str = ""
    runner: str = "qemu"
    march: str = ""  # the compiler's name for it, if a row can take it as its baseline
    counters: tuple[str, ...] = ()  # what its simulator counts
    sdks: tuple[str, ...] = ()  # variables that name the vendor's tools that it runs on
    dsp: int = 0  # the architecture of its Hexagon DSP
    flags: str = ""  # for /proc/cpuinfo, where QEMU does not write that
    title: str = ""  # for those who download, where its name would not tell them


HOST = Cpu("host", "this machine, not emulated; left out on another platform", "", "native")
XCODE = Cpu("xcode", "Xcode on a Mac, which links the library and runs nothing", "", "xcode")

_HASWELL = "Haswell-v4,check=off"
_V1 = "fpu tsc cx8 cmov clflush mmx fxsr sse sse2 syscall nx lm pni"
_V2 = f"{_V1} ssse3 cx16 sse4_1 sse4_2 popcnt lahf_lm"
_V3 = f"{_V2} pclmulqdq fma movbe aes xsave avx f16c rdrand abm bmi1 avx2 bmi2 erms"

X64 = (
    Cpu("x86-64", "early x86-64: SSE3, nothing later", "qemu64,-cx16,-lahf-lm", flags=_V1,
        title="early x86-64"),
    Cpu("nehalem", "x86-64-v2: SSE4.2, no AVX", "Nehalem,check=off", march="x86-64-v2", flags=_V2,
        title="x86-64 with SSE4.2"),
    Cpu("haswell", "x86-64-v3: AVX2, FMA, F16C", _HASWELL, march="x86-64-v3", flags=_V3,
        title="x86-64 with AVX2"),
    Cpu("wine-x86-64", "Wine on early x86-64: SSE3", "qemu64", "wine",
        title="emulated early x86-64"),
    Cpu("wine-haswell", "Wine on x86-64-v3: AVX2", _HASWELL, "wine",
        title="emulated x86-64 with AVX2"),
    Cpu("wine", "Wine on this machine's own CPU", runner="wine", title="a real x86-64 CPU"),
)  # fmt: skip


def _arm(core: str, summary: str, march: str = "") -> Iterator[Cpu]:
    title = f"Arm {core.title()}"
    yield Cpu(core, summary, core, march=march, title=title)
    yield Cpu(f"android-{core}", f"a phone with no DSP: {summary}", core, "phone", title=title)


def _snapdragon(arch: int) -> Cpu:
    name, summary = f"snapdragon-v{arch}", f"a phone with a Cortex-A76 and a Hexagon v{arch} DSP"
    title, counters = f"Snapdragon with Hexagon v{arch}", hexagon.COUNTERS
    return Cpu(name, summary, "cortex-a76", "phone", counters=counters, dsp=arch, title=title)


ARM64 = (
    *_arm("cortex-a53", "Armv8.0: NEON"),
    *_arm("cortex-a76", "Armv8.2: dotprod, fp16", "armv8.2-a+dotprod+fp16"),
    *_arm("neoverse-n2", "Armv9.0: i8mm, bf16, SVE2", "armv9-a+i8mm+bf16"),
    *map(_snapdragon, hexagon.ARCHES),
    XCODE,
)


def _rvv(vlen: int, march: str = "") -> Cpu:
    # Only V is added to rv64gc, and agnostic lanes are filled with ones, as hardware may do.
    model = (
        f"rv64,v=true,vlen={vlen},elen=64,vext_spec=v1.0,rvv_ta_all_1s=true,rvv_ma_all_1s=true,"
        "zba=false,zbb=false,zbc=false,zbs=false,zfa=false,zawrs=false,h=false"
    )
    summary, title = f"rv64gc with RVV 1.0 at VLEN {vlen}", f"RISC-V with {vlen}-bit vectors"
    return Cpu(f"rvv-{vlen}", summary, model, march=march, title=title)


def _spacemit(core: str, summary: str, vlen: int, own: str, march: str = "") -> Iterator[Cpu]:
    vector = f"vlen={vlen},elen=64,vext_spec=v1.0"
    model = (
        f"rv64,v=true,{vector},rvv_ta_all_1s=true,rvv_ma_all_1s=true,zfh=true,zvfh=true,"
        f"zicond=true,zkt=true,zvkt=true,h=false,mvendorid=0x710,{own}"
    )
    counters = (
        *("matrix-instructions", "unpinned-matrix-instructions"),
        *("rejected-matrix-instructions", "late-moves"),
    )
    march = f"rv64gcv_zfh_zvfh_zba_zbb_zbs_zicbop_zihintpause{march}"
    title = f"SpacemiT {core.title()}"
    yield Cpu(f"spacemit-{core}", summary, model, "ime", march, counters, title=title)
    yield Cpu(
        f"spacemit-vendor-{core}",
        f"SpacemiT's own QEMU at VLEN {vlen}, from QEMU_ROOT_PATH",
        f"max,{vector}",
        "spacemit-qemu",
        sdks=("QEMU_ROOT_PATH", "RISCV_ROOT_PATH"),
        title=title,
    )


_X60 = "marchid=0x8000000058000001,zfa=false,zawrs=false"
_A100 = "marchid=0x8000000041000002,zcb=true,zvbb=true,zvbc=true"

RISCV64 = (
    Cpu("rv64gc", "no vector unit, no bit manipulation", "sifive-u54", title="basic RISC-V"),
    *(_rvv(128, "rv64gcv"), _rvv(256, "rv64gcv_zvl256b"), _rvv(512), _rvv(1024)),
    *_spacemit("x60", "a K1 board: IME1", 256, _X60),
    *_spacemit("a100", "a K3 board: IME2", 1024, _A100, "_zfa_zcb_zvbb"),
)


def build_tag(baseline: str) -> str:
    """What marks the name of a wheel with that baseline."""
    return f"0{baseline.replace('-', '_')}"
