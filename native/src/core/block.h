/* A quantized block with its bit fields spread out, and its conversion to and from GGUF bytes. */
#ifndef EQ_BLOCK_H
#define EQ_BLOCK_H

#include "core/format.h"

typedef struct {
    uint16_t d, dmin; /* halves */
    int8_t scales[EQ_MAX_GROUPS];
    uint8_t mins[EQ_MAX_GROUPS];
    uint8_t codes[EQ_MAX_BLOCK];
} eq_block;

/* ORs `count` fields into `fields`, each moved up by `shift` bits. */
EQ_INLINE void eq_read_plane(eq_plane plane, const uint8_t *restrict bytes, int count, int shift,
                             uint8_t *restrict fields) {
    if (!plane.bits) return;
    const int mask = (1 << plane.bits) - 1;
    bytes += plane.at;
    for (const uint8_t *end = fields + count; fields < end; bytes += plane.run)
        for (int bit = 0; bit < 8; bit += plane.bits, fields += plane.run)
            for (int i = 0; i < plane.run; i++)
                fields[i] |= (uint8_t)((bytes[i] >> bit & mask) << shift);
}

/* The inverse of eq_read_plane, into zeroed bytes. */
EQ_INLINE void eq_write_plane(eq_plane plane, const uint8_t *restrict fields, int count, int shift,
                              uint8_t *restrict bytes) {
    if (!plane.bits) return;
    const int mask = (1 << plane.bits) - 1;
    bytes += plane.at;
    for (const uint8_t *end = fields + count; fields < end; bytes += plane.run)
        for (int bit = 0; bit < 8; bit += plane.bits, fields += plane.run)
            for (int i = 0; i < plane.run; i++)
                bytes[i] |= (uint8_t)((fields[i] >> shift & mask) << bit);
}

#define EQ_SIGNED6_LOW ((eq_plane){0, 4, 8})
#define EQ_SIGNED6_HIGH ((eq_plane){8, 2, 4})

EQ_INLINE void eq_read_scales(const eq_format *f, const uint8_t *bytes, eq_block *block) {
    uint8_t biased[EQ_MAX_GROUPS] = {0};
    switch (f->scales) {
    case EQ_SCALES_NONE:
        break;
    case EQ_SCALES_NIBBLES:
        for (int g = 0; g < 16; g++) {
            block->scales[g] = bytes[g] & 15;
            block->mins[g] = bytes[g] >> 4;
        }
        break;
    case EQ_SCALES_SIGNED6:
        eq_read_plane(EQ_SIGNED6_LOW, bytes, 16, 0, biased);
        eq_read_plane(EQ_SIGNED6_HIGH, bytes, 16, 4, biased);
        for (int g = 0; g < 16; g++) block->scales[g] = (int8_t)(biased[g] - 32);
        break;
    case EQ_SCALES_PAIRS6:
        for (int g = 0; g < 4; g++) {
            const uint8_t scale = bytes[g], min = bytes[g + 4], nibbles = bytes[g + 8];
            block->scales[g] = scale & 63;
            block->mins[g] = min & 63;
            block->scales[g + 4] = (int8_t)(scale >> 6 << 4 | (nibbles & 15));
            block->mins[g + 4] = (uint8_t)(min >> 6 << 4 | nibbles >> 4);
        }
        break;
    case EQ_SCALES_SIGNED8:
        __builtin_memcpy(block->scales, bytes, 16);
        break;
    }
}

EQ_INLINE void eq_write_scales(const eq_format *f, const eq_block *block, uint8_t *bytes) {
    uint8_t biased[EQ_MAX_GROUPS];
    switch (f->scales) {
    case EQ_SCALES_NONE:
        break;
    case EQ_SCALES_NIBBLES:
        for (int g = 0; g < 16; g++) bytes[g] = (uint8_t)(block->scales[g] | block->mins[g] << 4);
        break;
    case EQ_SCALES_SIGNED6:
        for (int g = 0; g < 16; g++) biased[g] = (uint8_t)(block->scales[g] + 32);
        eq_write_plane(EQ_SIGNED6_LOW, biased, 16, 0, bytes);
        eq_write_plane(EQ_SIGNED6_HIGH, biased, 16, 4, bytes);
        break;
    case EQ_SCALES_PAIRS6:
        for (int g = 0; g < 4; g++) {
            const int late_scale = block->scales[g + 4], late_min = block->mins[g + 4];
            bytes[g] = (uint8_t)(block->scales[g] | late_scale >> 4 << 6);
            bytes[g + 4] = (uint8_t)(block->mins[g] | late_min >> 4 << 6);
            bytes[g + 8] = (uint8_t)((late_scale & 15) | late_min << 4);
        }
        break;
    case EQ_SCALES_SIGNED8:
        __builtin_memcpy(bytes, block->scales, 16);
        break;
    }
}

EQ_INLINE void eq_read_block(const eq_format *f, const uint8_t *bytes, eq_block *block) {
    block->d = eq_read_le16(bytes + f->d_at);
    block->dmin = eq_has_offset(f) ? eq_read_le16(bytes + f->dmin_at) : 0;
    eq_read_scales(f, bytes + f->scales_at, block);
    __builtin_memset(block->codes, 0, f->block);
    eq_read_plane(f->low, bytes, f->block, 0, block->codes);
    eq_read_plane(f->high, bytes, f->block, f->low.bits, block->codes);
}

EQ_INLINE void eq_write_block(const eq_format *f, const eq_block *block, uint8_t *bytes) {
    __builtin_memset(bytes, 0, f->bytes);
    eq_write_le16(bytes + f->d_at, block->d);
    if (eq_has_offset(f)) eq_write_le16(bytes + f->dmin_at, block->dmin);
    eq_write_scales(f, block, bytes + f->scales_at);
    eq_write_plane(f->low, block->codes, f->block, 0, bytes);
    eq_write_plane(f->high, block->codes, f->block, f->low.bits, bytes);
}

#endif
