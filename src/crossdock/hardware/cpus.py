"""What an artifact can be run on."""

from dataclasses import dataclass

from crossdock.hardware import hexagon

HOST = "host"
_HASWELL = "Haswell-v4,check=off"
_V1 = "fpu tsc cx8 cmov clflush mmx fxsr sse sse2 syscall nx lm pni"
_V2 = f"{_V1} ssse3 cx16 sse4_1 sse4_2 popcnt lahf_lm"
_V3 = f"{_V2} pclmulqdq fma movbe aes xsave avx f16c rdrand abm bmi1 avx2 bmi2 erms"


@dataclass(frozen=True)
class Cpu:
    name: str
    platform: str | None  # None: whichever platform this machine is
    summary: str
    qemu: str = ""
    runner: str = "qemu"
    counters: tuple[str, ...] = ()  # what its simulator counts
    sdks: tuple[str, ...] = ()  # variables that name the vendor's tools that it runs on
    dsp: int = 0  # the architecture of its Hexagon DSP
    flags: str = ""  # for /proc/cpuinfo, where QEMU does not write that


# The models that a row can name as its baseline, each with the compiler's -march for it.
_SPACEMIT_MARCH = "rv64gcv_zfh_zvfh_zba_zbb_zbs_zicbop_zihintpause"
BASELINES = {
    "nehalem": "x86-64-v2",
    "haswell": "x86-64-v3",
    "cortex-a76": "armv8.2-a+dotprod+fp16",
    "neoverse-n2": "armv9-a+i8mm+bf16",
    "rvv-128": "rv64gcv",
    "rvv-256": "rv64gcv_zvl256b",
    "spacemit-x60": _SPACEMIT_MARCH,
    "spacemit-a100": f"{_SPACEMIT_MARCH}_zfa_zcb_zvbb",
}


def build_tag(baseline: str) -> str:
    """What marks the name of a wheel with that baseline."""
    return f"0{baseline.replace('-', '_')}"


def _rvv(vlen: int) -> Cpu:
    # Only V is added to rv64gc, and agnostic lanes are filled with ones, as hardware may do.
    model = (
        f"rv64,v=true,vlen={vlen},elen=64,vext_spec=v1.0,rvv_ta_all_1s=true,rvv_ma_all_1s=true,"
        "zba=false,zbb=false,zbc=false,zbs=false,zfa=false,zawrs=false,h=false"
    )
    return Cpu(f"rvv-{vlen}", "linux-riscv64", f"rv64gc with RVV 1.0 at VLEN {vlen}", model)


def _spacemit(core: str, summary: str, vlen: int, marchid: int, extensions: str) -> tuple[Cpu, Cpu]:
    vector = f"vlen={vlen},elen=64,vext_spec=v1.0"
    model = (
        f"rv64,v=true,{vector},rvv_ta_all_1s=true,rvv_ma_all_1s=true,zfh=true,zvfh=true,"
        f"zicond=true,zkt=true,zvkt=true,h=false,{extensions},mvendorid=0x710,marchid={marchid:#x}"
    )
    counters = (
        *("matrix-instructions", "unpinned-matrix-instructions"),
        *("rejected-matrix-instructions", "late-moves"),
    )
    return (
        Cpu(f"spacemit-{core}", "linux-riscv64", summary, model, "ime", counters),
        Cpu(
            f"spacemit-vendor-{core}",
            "linux-riscv64",
            f"SpacemiT's own QEMU at VLEN {vlen}, from QEMU_ROOT_PATH",
            f"max,{vector}",
            "spacemit-qemu",
            sdks=("QEMU_ROOT_PATH", "RISCV_ROOT_PATH"),
        ),
    )


def _phone(core: str, summary: str) -> Cpu:
    return Cpu(f"android-{core}", "android-arm64", f"a phone with no DSP: {summary}", core, "phone")


def _snapdragon(arch: int) -> Cpu:
    name, summary = f"snapdragon-v{arch}", f"a phone with a Cortex-A76 and a Hexagon v{arch} DSP"
    return Cpu(name, "android-arm64", summary, "cortex-a76", "phone", hexagon.COUNTERS, dsp=arch)


CPUS = {
    cpu.name: cpu
    for cpu in (
        Cpu(
            HOST,
            None,
            "this machine, not emulated; left out where it is another platform",
            runner="native",
        ),
        Cpu(
            "x86-64",
            "linux-x64",
            "early x86-64: SSE3, nothing later",
            "qemu64,-cx16,-lahf-lm",
            flags=_V1,
        ),
        Cpu("nehalem", "linux-x64", "x86-64-v2: SSE4.2, no AVX", "Nehalem,check=off", flags=_V2),
        Cpu("haswell", "linux-x64", "x86-64-v3: AVX2, FMA, F16C", _HASWELL, flags=_V3),
        Cpu("cortex-a53", "linux-arm64", "Armv8.0: NEON", "cortex-a53"),
        Cpu("cortex-a76", "linux-arm64", "Armv8.2: dotprod, fp16", "cortex-a76"),
        Cpu("neoverse-n2", "linux-arm64", "Armv9.0: i8mm, bf16, SVE2", "neoverse-n2"),
        _phone("cortex-a53", "NEON"),
        _phone("cortex-a76", "dotprod, fp16"),
        _phone("neoverse-n2", "i8mm, bf16, SVE2"),
        *map(_snapdragon, hexagon.ARCHES),
        Cpu("rv64gc", "linux-riscv64", "no vector unit, no bit manipulation", "sifive-u54"),
        *map(_rvv, (128, 256, 512, 1024)),
        *_spacemit("x60", "a K1 board: IME1", 256, 0x8000000058000001, "zfa=false,zawrs=false"),
        *_spacemit(
            "a100", "a K3 board: IME2", 1024, 0x8000000041000002, "zcb=true,zvbb=true,zvbc=true"
        ),
        Cpu(
            "s390x",
            "linux-s390x",
            "big-endian, no vector facility",
            "qemu,vx=off,vxeh=off,vxeh2=off",
        ),
        Cpu("wine-x86-64", "windows-x64", "Wine on early x86-64: SSE3", "qemu64", "wine"),
        Cpu("wine-haswell", "windows-x64", "Wine on x86-64-v3: AVX2", _HASWELL, "wine"),
        Cpu("wine", "windows-x64", "Wine on this machine's own CPU", runner="wine"),
        Cpu(
            "xcode", "ios", "Xcode on a Mac, which links the library and runs nothing", "", "xcode"
        ),
    )
}
