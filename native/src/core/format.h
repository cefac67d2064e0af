/* The one description of each GGUF format. It needs no libc, so any back end can include it.
 *
 * A block holds groups of codes. In every quantized format a weight is
 *     scale * (code - zero) + offset
 * where a group's scale and offset are the block's two halves, d and dmin, which K-quants multiply
 * by small integers: scale = d * scales[group], offset = -dmin * mins[group]. */
#ifndef EQ_FORMAT_H
#define EQ_FORMAT_H

#include "core/base.h"
#include "edgequant.h"

enum { EQ_MAX_BLOCK = 256, EQ_MAX_GROUPS = 16 };

/* Fields of `bits` bits, starting at byte `at`. Consecutive fields take the lowest bits of `run`
 * consecutive bytes, then the next bits of the same bytes, and so on until these are full. */
typedef struct {
    uint8_t at, bits, run;
} eq_plane;

typedef enum {
    EQ_SCALES_NONE,
    EQ_SCALES_NIBBLES, /* a byte per group: scale below, min above */
    EQ_SCALES_SIGNED6, /* planes of 4 and 2 bits, biased by 32 */
    EQ_SCALES_PAIRS6,  /* eight 6-bit scales and eight 6-bit mins in 12 bytes */
    EQ_SCALES_SIGNED8, /* a signed byte per group */
} eq_scale_coding;

typedef struct {
    eq_type type;
    char name[5];
    uint16_t block, bytes; /* weights and bytes per block; a float format has blocks of one */
    uint8_t group;         /* weights per scale */
    uint8_t zero;          /* 8-bit codes are two's complement instead */
    eq_plane low, high;    /* the bits of the codes */
    uint8_t d_at, dmin_at; /* dmin_at is 0 where there is no offset */
    uint8_t scales_at;
    eq_scale_coding scales;
} eq_format;

/* clang-format off */
#define EQ_DEFINE_FORMAT(NAME, ...) \
    static const eq_format eq_format_##NAME __attribute__((unused)) = {EQ_##NAME, #NAME, __VA_ARGS__}

/*                   block bytes group zero  low          high         d   dmin  scales */
EQ_DEFINE_FORMAT(Q4_0,  32,  18,  32,   8, { 2, 4, 16}, {  0, 0,  0},   0,  0,   0, EQ_SCALES_NONE);
EQ_DEFINE_FORMAT(Q4_1,  32,  20,  32,   0, { 4, 4, 16}, {  0, 0,  0},   0,  2,   0, EQ_SCALES_NONE);
EQ_DEFINE_FORMAT(Q5_0,  32,  22,  32,  16, { 6, 4, 16}, {  2, 1,  1},   0,  0,   0, EQ_SCALES_NONE);
EQ_DEFINE_FORMAT(Q5_1,  32,  24,  32,   0, { 8, 4, 16}, {  4, 1,  1},   0,  2,   0, EQ_SCALES_NONE);
EQ_DEFINE_FORMAT(Q8_0,  32,  34,  32,   0, { 2, 8, 32}, {  0, 0,  0},   0,  0,   0, EQ_SCALES_NONE);
EQ_DEFINE_FORMAT(Q2_K, 256,  84,  16,   0, {16, 2, 32}, {  0, 0,  0},  80, 82,   0, EQ_SCALES_NIBBLES);
EQ_DEFINE_FORMAT(Q3_K, 256, 110,  16,   4, {32, 2, 32}, {  0, 1, 32}, 108,  0,  96, EQ_SCALES_SIGNED6);
EQ_DEFINE_FORMAT(Q4_K, 256, 144,  32,   0, {16, 4, 32}, {  0, 0,  0},   0,  2,   4, EQ_SCALES_PAIRS6);
EQ_DEFINE_FORMAT(Q5_K, 256, 176,  32,   0, {48, 4, 32}, { 16, 1, 32},   0,  2,   4, EQ_SCALES_PAIRS6);
EQ_DEFINE_FORMAT(Q6_K, 256, 210,  16,  32, { 0, 4, 64}, {128, 2, 32}, 208,  0, 192, EQ_SCALES_SIGNED8);
EQ_DEFINE_FORMAT(F16,  .block = 1, .bytes = 2);
EQ_DEFINE_FORMAT(BF16, .block = 1, .bytes = 2);
EQ_DEFINE_FORMAT(F32,  .block = 1, .bytes = 4);

#define EQ_EACH_QUANTIZED(X) \
    X(Q4_0) X(Q4_1) X(Q5_0) X(Q5_1) X(Q8_0) X(Q2_K) X(Q3_K) X(Q4_K) X(Q5_K) X(Q6_K)
#define EQ_EACH_FLOAT(X) X(F16) X(BF16) X(F32)
#define EQ_EACH_FORMAT(X) EQ_EACH_QUANTIZED(X) EQ_EACH_FLOAT(X)
/* clang-format on */

/* NULL for a type that is not supported. */
EQ_INLINE const eq_format *eq_format_of(eq_type type) {
#define EQ_MATCH(NAME)                                                                             \
    if (type == EQ_##NAME) return &eq_format_##NAME;
    EQ_EACH_FORMAT(EQ_MATCH)
#undef EQ_MATCH
    return NULL;
}

EQ_INLINE bool eq_is_float(const eq_format *f) {
    return f->block == 1;
}

EQ_INLINE int eq_code_bits(const eq_format *f) {
    return f->low.bits + f->high.bits;
}

EQ_INLINE bool eq_has_offset(const eq_format *f) {
    return f->dmin_at != 0;
}

EQ_INLINE int eq_groups(const eq_format *f) {
    return f->block / f->group;
}

/* The integer that a stored code stands for. */
EQ_INLINE int eq_code_value(const eq_format *f, uint8_t code) {
    return eq_code_bits(f) == 8 ? (int8_t)code : code - f->zero;
}

#endif
