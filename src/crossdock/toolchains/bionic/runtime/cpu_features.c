// The resolvers of target_clones call compiler-rt with the CPU's capabilities. Android's linker
// passes those only from API 30, so for an older one they come from the kernel here.
#include <fcntl.h>
#include <linux/auxvec.h>
#include <stdint.h>
#include <sys/syscall.h>

struct capabilities {
    uint64_t size, first, second, third, fourth;
};

// Debian's compiler-rt looks for the stack guard where glibc has it.
__attribute__((visibility("hidden"))) const uintptr_t __stack_chk_guard = 0xFF0A0D00;

void __real___init_cpu_features_resolver(uint64_t, const struct capabilities *);

#if __ANDROID_API__ < 30
// A resolver runs before the C library can be called.
static long system_call(long number, long first, long second, long third) {
    register long x8 __asm__("x8") = number, x0 __asm__("x0") = first;
    register long x1 __asm__("x1") = second, x2 __asm__("x2") = third;
    __asm__ volatile("svc #0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2) : "memory");
    return x0;
}
#endif

__attribute__((visibility("hidden"))) void
__wrap___init_cpu_features_resolver(uint64_t first, const struct capabilities *all) {
#if __ANDROID_API__ < 30
    struct capabilities found = {.size = sizeof found};
    long file = system_call(__NR_openat, 0, (long)"/proc/self/auxv", O_RDONLY);
    if (file < 0) return; // an app may be denied it, and then takes the default versions
    for (uint64_t pair[2]; system_call(__NR_read, file, (long)pair, sizeof pair) == sizeof pair;) {
        if (pair[0] == AT_HWCAP) found.first = pair[1];
        if (pair[0] == AT_HWCAP2) found.second = pair[1];
    }
    system_call(__NR_close, file, 0, 0);
    first = found.first | 1ull << 62; // the bit says that there is a second argument
    all = &found;
#endif
    __real___init_cpu_features_resolver(first, all);
}
