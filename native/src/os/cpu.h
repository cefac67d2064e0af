/* What this CPU can run. */
#ifndef EQ_CPU_H
#define EQ_CPU_H

typedef enum {
    EQ_CPU_AVX2 = 1 << 0,        /* with FMA and F16C */
    EQ_CPU_AVX512_VNNI = 1 << 1, /* with F, BW, DQ and VL */
    EQ_CPU_NEON = 1 << 2,
    EQ_CPU_DOTPROD = 1 << 3,
    EQ_CPU_I8MM = 1 << 4,
    EQ_CPU_RVV = 1 << 5,
} eq_cpu_feature;

unsigned eq_cpu_features(void);

/* RISC-V's VLEN on the calling thread, or 0 without RVV. */
unsigned eq_cpu_vlen(void);

/* Tells the core that this thread is waiting in a loop. */
static inline void eq_cpu_relax(void) {
#if defined(__x86_64__)
    __asm__ volatile("pause");
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#elif defined(__riscv)
    __asm__ volatile(".4byte 0x0100000F"); /* pause: a fence that older cores also accept */
#endif
}

#endif
