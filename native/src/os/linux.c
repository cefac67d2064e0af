#define _GNU_SOURCE
#include <sched.h>
#include <sys/auxv.h>

#include "os/cgroup.h"
#include "os/cpu.h"
#include "os/os.h"

int eq_os_cpu_count(void) {
    unsigned long mask[8192 / (8 * sizeof(long))] = {0};
    int count = 0;
    if (sched_getaffinity(0, sizeof mask, (cpu_set_t *)mask)) return 1;
    for (size_t i = 0; i < EQ_COUNT(mask); i++) count += __builtin_popcountl(mask[i]);
    const int quota = eq_cgroup_cpus("/proc/self/cgroup", "/sys/fs/cgroup");
    return quota && quota < count ? quota : count;
}

/* The bits are spelled out because old libc headers lack their names. */
unsigned eq_os_cpu_features(void) {
#if defined(__aarch64__)
    enum { CAPABILITIES_2 = 26, DOTPROD = 1 << 20, I8MM = 1 << 13 };
    return EQ_CPU_NEON | (getauxval(AT_HWCAP) & DOTPROD ? EQ_CPU_DOTPROD : 0) |
           (getauxval(CAPABILITIES_2) & I8MM ? EQ_CPU_I8MM : 0);
#elif defined(__riscv)
    return getauxval(AT_HWCAP) & 1 << ('V' - 'A') ? EQ_CPU_RVV : 0;
#else
    return 0;
#endif
}
