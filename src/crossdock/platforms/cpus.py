"""What an artifact can be run on."""

from dataclasses import dataclass

HOST = "host"


@dataclass(frozen=True)
class Cpu:
    name: str
    platform: str | None  # None: whichever platform this machine is
    summary: str
    qemu: str = ""
    runner: str = "qemu"


def _rvv(vlen: int) -> Cpu:
    # Only V is added to rv64gc, and agnostic lanes are filled with ones, as hardware may do.
    model = (
        f"rv64,v=true,vlen={vlen},elen=64,vext_spec=v1.0,rvv_ta_all_1s=true,rvv_ma_all_1s=true,"
        "zba=false,zbb=false,zbc=false,zbs=false,zfa=false,zawrs=false,h=false"
    )
    return Cpu(f"rvv-{vlen}", "linux-riscv64", f"rv64gc with RVV 1.0 at VLEN {vlen}", model)


CPUS = {
    cpu.name: cpu
    for cpu in (
        Cpu(
            HOST,
            None,
            "this machine, not emulated; left out where it is another platform",
            runner="native",
        ),
        Cpu("x86-64", "linux-x64", "the first x86-64: SSE2", "qemu64,-pni,-cx16,-lahf-lm"),
        Cpu("nehalem", "linux-x64", "x86-64-v2: SSE4.2, no AVX", "Nehalem,check=off"),
        Cpu("haswell", "linux-x64", "x86-64-v3: AVX2, FMA, F16C", "Haswell-v4,check=off"),
        Cpu("cortex-a53", "linux-arm64", "Armv8.0: NEON", "cortex-a53"),
        Cpu("cortex-a76", "linux-arm64", "Armv8.2: dotprod, fp16", "cortex-a76"),
        Cpu("neoverse-n2", "linux-arm64", "Armv9.0: i8mm, bf16, SVE2", "neoverse-n2"),
        Cpu("rv64gc", "linux-riscv64", "no vector unit, no bit manipulation", "sifive-u54"),
        *map(_rvv, (128, 256, 512, 1024)),
    )
}
