"""For each baseline, the words in /proc/cpuinfo of a machine that can run what is built for it."""

_V2 = ("cx16", "lahf_lm", "popcnt", "sse4_1", "sse4_2", "ssse3")
_A76 = ("asimddp", "asimdhp", "asimdrdm", "atomics", "crc32", "fphp")
# Some kernels say `v` for the draft of RVV too.
_RVV = ("v", "zve64d")

FEATURES: frozendict[str, tuple[str, ...]] = frozendict(
    {
        "nehalem": _V2,
        "haswell": (*_V2, "abm", "avx", "avx2", "bmi1", "bmi2", "f16c", "fma", "movbe", "xsave"),
        "cortex-a76": _A76,
        "neoverse-n2": (*_A76, "bf16", "i8mm", "sve2"),
        "rvv-128": _RVV,
        "rvv-256": (*_RVV, "zvl256b"),  # which kernels do not report yet
        # No extension stands for the matrix instructions, so these cores go by their marchid.
        "spacemit-x60": ("v", "zba", "zbb", "zvfh", "0x8000000058000001"),
        "spacemit-a100": ("v", "zba", "zbb", "zvfh", "zvbb", "0x8000000041000002"),
    }
)
