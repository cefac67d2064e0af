"""Qualcomm's Hexagon DSP, which works beside an Android phone's own processor."""

ARCHES = (73, 75, 79, 81)
MACHINE = "32-bit HEXAGON"  # as an audited binary reports it
COUNTERS = (
    *("dsp-rpcs", "dsp-packets", "dsp-mappings", "dsp-evictions", "dsp-faults"),
    *("dma-transfers", "dma-bytes", "dma-bytes-in", "dma-bytes-out", "dma-highest-address"),
)
# What every phone is known to give a library. Anything else has to be a weak import.
SERVICES = frozenset(
    {
        *("HAP_mmap", "HAP_munmap", "HAP_mmap_get", "HAP_mmap_put", "HAP_power_set"),
        *(f"qurt_thread_{verb}" for verb in ("create", "join", "exit", "get_id")),
        *(f"qurt_mutex_{verb}" for verb in ("init", "lock", "unlock", "destroy")),
        *(f"qurt_barrier_{verb}" for verb in ("init", "wait", "destroy")),
        *(f"qurt_hvx_{verb}" for verb in ("lock", "unlock", "get_units")),
        *("malloc", "calloc", "free", "__wrap_malloc", "__wrap_free"),
        *("memcpy", "memmove", "memset", "memcmp"),
    }
)
