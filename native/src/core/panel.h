/* How a tensor lies in memory. The layout is the same for every code path, and needs no libc.
 *
 * Rows are stored in panels of 32, padded with zeros, and the row is always the fastest index: one
 * vector load gives the same field of neighbouring rows, so a kernel never sums across lanes.
 *
 * Float formats:  data[panel][column][row]
 * Quantized:      data[panel][step][word][row]       32-bit words; a step is 32 columns
 *                 headers[panel][block][field][row]  halves d and dmin, then a byte per group scale
 *                                                    and per group min (Q2_K: one byte for both)
 *
 * A quad is the codes of four consecutive columns, one in each byte of a word, lowest first. Codes
 * keep their width: a step has a word per code bit, first the low plane's, then the high plane's,
 * and a word of a b-bit plane holds 8 / b consecutive quads. Widening a quad is a shift and a mask.
 */
#ifndef EQ_PANEL_H
#define EQ_PANEL_H

#include "core/format.h"
#include "core/half.h"

enum { EQ_PANEL = 32, EQ_STEP = 32, EQ_QUADS = EQ_STEP / 4 };

struct eq_tensor {
    eq_type type;
    size_t rows, cols;
    uint8_t *data, *headers;
    size_t data_stride, header_stride; /* bytes per panel */
    size_t memory;
};

/* One panel of a tensor. */
typedef struct {
    const void *data;
    const uint8_t *headers;
    size_t cols;
} eq_panel;

EQ_INLINE eq_panel eq_panel_of(const eq_tensor *w, size_t panel) {
    return (eq_panel){w->data + panel * w->data_stride, w->headers + panel * w->header_stride,
                      w->cols};
}

EQ_INLINE size_t eq_step_words(const eq_format *f) {
    return (size_t)eq_code_bits(f) * EQ_PANEL;
}

/* Where a plane of `bits` bits keeps a quad: the word's distance from the plane's first, and the
 * bit in each of its bytes. */
EQ_INLINE int eq_quad_word(int bits, int quad) {
    return quad * bits / 8 * EQ_PANEL;
}

EQ_INLINE int eq_quad_shift(int bits, int quad) {
    return quad * bits % 8;
}

EQ_INLINE uint32_t eq_quad_mask(int bits) {
    return ((1u << bits) - 1) * 0x01010101u;
}

/* Byte positions in a block's header. The halves d start at 0. */
enum { EQ_HEADER_DMIN = EQ_PANEL * sizeof(uint16_t) };

EQ_INLINE size_t eq_header_scales(const eq_format *f, size_t group) {
    return EQ_HEADER_DMIN * (eq_has_offset(f) ? 2u : 1u) + group * EQ_PANEL;
}

EQ_INLINE size_t eq_header_mins(const eq_format *f, size_t group) {
    return eq_header_scales(f, group + (f->scales == EQ_SCALES_PAIRS6 ? (size_t)eq_groups(f) : 0));
}

EQ_INLINE size_t eq_header_bytes(const eq_format *f) {
    return eq_header_mins(f, f->scales == EQ_SCALES_NONE ? 0 : (size_t)eq_groups(f));
}

/* One step of a quantized panel. */
typedef struct {
    const uint32_t *low, *high; /* the planes */
    const uint8_t *header;
    size_t group; /* the step's first, within its block */
} eq_step;

EQ_INLINE int eq_step_groups(const eq_format *f) {
    return EQ_STEP / f->group;
}

EQ_INLINE eq_step eq_step_of(const eq_format *f, eq_panel panel, size_t step) {
    const size_t per_block = f->block / EQ_STEP;
    const uint32_t *low = (const uint32_t *)panel.data + step * eq_step_words(f);
    return (eq_step){low, low + f->low.bits * EQ_PANEL,
                     panel.headers + step / per_block * eq_header_bytes(f),
                     step % per_block * (size_t)eq_step_groups(f)};
}

EQ_INLINE uint32_t eq_widen_quad(const eq_format *f, eq_step step, int quad, size_t row) {
    const int low = f->low.bits, high = f->high.bits;
    uint32_t codes =
        (step.low + row)[eq_quad_word(low, quad)] >> eq_quad_shift(low, quad) & eq_quad_mask(low);
    if (high) {
        const uint32_t word = (step.high + row)[eq_quad_word(high, quad)];
        codes |= (word >> eq_quad_shift(high, quad) & eq_quad_mask(high)) << low;
    }
    return codes;
}

/* A group's weights are scale * eq_code_value(code) + offset. */
typedef struct {
    float scale, offset;
} eq_affine;

/* `group` counts within the step. The caller converts the row's halves, as it can do fastest. */
EQ_INLINE eq_affine eq_group_affine(const eq_format *f, eq_step step, int group, size_t row,
                                    float d, float dmin) {
    if (f->scales == EQ_SCALES_NONE) return (eq_affine){d, dmin};
    const uint8_t scale = step.header[eq_header_scales(f, step.group + (size_t)group) + row];
    const uint8_t min = step.header[eq_header_mins(f, step.group + (size_t)group) + row];
    if (f->scales == EQ_SCALES_NIBBLES)
        return (eq_affine){d * (float)(scale & 15), -dmin * (float)(min >> 4)};
    return (eq_affine){d * (float)(int8_t)scale, -dmin * (float)min};
}

EQ_INLINE const uint16_t *eq_step_d(eq_step step) {
    return (const uint16_t *)step.header;
}

EQ_INLINE const uint16_t *eq_step_dmin(eq_step step) {
    return (const uint16_t *)(step.header + EQ_HEADER_DMIN);
}

/* An element of a float panel. */
EQ_INLINE float eq_panel_float(const eq_format *f, eq_panel panel, size_t col, size_t row) {
    const size_t at = col * EQ_PANEL + row;
    if (f->type == EQ_F32) return ((const float *)panel.data)[at];
    const uint16_t bits = ((const uint16_t *)panel.data)[at];
    return f->type == EQ_F16 ? eq_half_to_float(bits) : eq_bfloat_to_float(bits);
}

#endif
