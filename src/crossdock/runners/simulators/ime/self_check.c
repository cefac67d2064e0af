// Real words, through the trap, against the results that SpacemiT and a K3's owner published.
// It also fails on a QEMU that restores vector registers after a signal.
#include "simulator.h"

#include <string.h>

// v16 += v0 (and v1, when sliding) times v8, from zero.
#define RUN(words, c, a, b)                                                                        \
    __asm__ volatile(WITH_V("vsetvli t0,zero,e8,m2,ta,ma\nvmv.v.i v16,0\nvl2re8.v v0,(%1)\n"       \
                            "vl1re8.v v8,(%2)\nvsetvli t0,zero,e8,m1,ta,ma\n"                      \
                            ".irp word," words "\n.insn 4,\\word\n.endr\n"                         \
                            "vs2r.v v16,(%0)")::"r"(c),                                            \
                     "r"(a), "r"(b)                                                                \
                     : "t0", "memory")
#define VMADOT "0xE280382B"
#define VMADOT1 "0xE680382B"
#define VMADOT2 "0xE680782B"

static void fill_runs(uint8_t *rows, int length, const uint8_t *starts, int count) {
    for (int i = 0; i < count * length; i++) rows[i] = starts[i / length] + i % length;
}

static bool a60_passes(void) {
    static const int32_t plain[] = {140, 168, 196, 224, 168, 204, 240, 284,
                                    196, 240, 284, 344, 252, 312, 372, 464};
    static const int32_t sliding[] = {504, 612, 720,  852,  616, 756,  896,  1092,
                                      728, 900, 1072, 1332, 840, 1044, 1248, 1572};
    uint8_t a[64] = {0}, b[32];
    int32_t c[16], slid[16];
    fill_runs(a, 8, (uint8_t[]){0, 1, 2, 4, 5, 6}, 6);
    fill_runs(b, 8, (uint8_t[]){0, 1, 2, 3}, 4);
    b[24] = 11;
    RUN(VMADOT, c, a, b);
    RUN(VMADOT "," VMADOT1 "," VMADOT2, slid, a, b);
    return !memcmp(c, plain, sizeof c) && !memcmp(slid, sliding, sizeof slid);
}

static bool a100_passes(void) {
    uint8_t a[256] = {0};
    int32_t c[8][8];
    fill_runs(a, 16, (uint8_t[]){0, 1, 2, 3, 4, 5, 6, 7}, 8);
    RUN(VMADOT, c, a, a);
    for (int i = 0; i < 8; i++)
        for (int j = 0; j < 8; j++)
            if (c[i][j] != 1240 + 120 * (i + j) + 16 * i * j) return false;
    return true;
}

bool passes_self_check(void) {
    unsigned long vlenb;
    __asm__ volatile(WITH_V("csrr %0,vlenb") : "=r"(vlenb));
    return vlenb == 32 ? a60_passes() : vlenb == 128 && a100_passes();
}
