#include "os/cpu.h"

#include <stdatomic.h>

#include "core/base.h"
#include "os/os.h"

#if defined(__x86_64__)
#include <cpuid.h>

static bool has_all(unsigned bits, unsigned wanted) {
    return (bits & wanted) == wanted;
}

static unsigned detect(void) {
    enum { YMM_STATE = 0x06, ZMM_STATE = 0xE6 };
    unsigned a, b, c, d, saved_state;
    if (!__get_cpuid(1, &a, &b, &c, &d)) return 0;
    if (!has_all(c, bit_OSXSAVE | bit_AVX | bit_FMA | bit_F16C)) return 0;
    __asm__("xgetbv" : "=a"(saved_state), "=d"(d) : "c"(0));
    if (!__get_cpuid_count(7, 0, &a, &b, &c, &d)) return 0;
    if (!has_all(saved_state, YMM_STATE) || !has_all(b, bit_AVX2)) return 0;
    const bool vnni = has_all(saved_state, ZMM_STATE) && has_all(c, bit_AVX512VNNI) &&
                      has_all(b, bit_AVX512F | bit_AVX512BW | bit_AVX512DQ | bit_AVX512VL);
    return EQ_CPU_AVX2 | (vnni ? EQ_CPU_AVX512_VNNI : 0);
}
#else
static unsigned detect(void) {
    return eq_os_cpu_features();
}
#endif

unsigned eq_cpu_features(void) {
    static const unsigned detected = 1u << 31;
    static atomic_uint features;
    if (!atomic_load(&features)) atomic_store(&features, detect() | detected);
    return atomic_load(&features) & ~detected;
}

unsigned eq_cpu_vlen(void) {
    unsigned long bytes = 0;
#ifdef __riscv
    if (eq_cpu_features() & EQ_CPU_RVV)
        __asm__ volatile("csrr %0, 0xC22" : "=r"(bytes)); /* vlenb */
#endif
    return (unsigned)bytes * 8;
}
