/* macOS and iOS. */
#include <sys/sysctl.h>

#include "os/cpu.h"
#include "os/os.h"

/* 0 where the system is too old to know the name. */
static int setting(const char *name) {
    int value = 0;
    size_t size = sizeof value;
    return sysctlbyname(name, &value, &size, NULL, 0) ? 0 : value;
}

int eq_os_cpu_count(void) {
    const int count = setting("hw.activecpu");
    return count > 0 ? count : 1;
}

unsigned eq_os_cpu_features(void) {
#ifdef __aarch64__
    unsigned features = EQ_CPU_NEON;
#ifdef __ARM_FEATURE_DOTPROD
    features |= EQ_CPU_DOTPROD; /* every Mac has it, but macOS 11 does not say so */
#endif
    if (setting("hw.optional.arm.FEAT_DotProd")) features |= EQ_CPU_DOTPROD;
    if (setting("hw.optional.arm.FEAT_I8MM")) features |= EQ_CPU_I8MM;
    return features;
#else
    return 0;
#endif
}
