/* Seeded test data, the same on every platform. */
#ifndef EQ_SAMPLE_H
#define EQ_SAMPLE_H

#include "core/format.h"

static inline uint32_t eq_random(uint32_t *seed) {
    *seed = *seed * 1664525u + 1013904223u;
    return *seed >> 16;
}

/* Values from -1 to 1. */
void eq_sample_floats(uint32_t *seed, float *values, size_t count);

/* Blocks whose bytes are random, or all `fill` if that is not negative, apart from the exponents
 * of their floats, which are moderate. */
void eq_sample_blocks(uint32_t *seed, const eq_format *f, int fill, uint8_t *blocks, size_t size);

#endif
