/* The row dequantizer in the compiler's own vector types, for any instruction set that can shift
 * each lane by its own count. The including file supplies half_to_float. */
#include "core/kernels.h"

enum { OCTET = 8 }; /* two quads */
typedef uint32_t octet_words __attribute__((vector_size(4 * OCTET)));
typedef int32_t octet_ints __attribute__((vector_size(4 * OCTET)));
typedef float octet_floats __attribute__((vector_size(4 * OCTET)));

/* ORs a plane's fields of two quads, one in each lane, into `codes` at bit `to`. */
EQ_INLINE void spread_fields(const uint32_t *plane, int bits, int quad, int to,
                             octet_words *codes) {
    const uint32_t a = plane[eq_quad_word(bits, quad)], b = plane[eq_quad_word(bits, quad + 1)];
    const uint32_t s = (uint32_t)eq_quad_shift(bits, quad);
    const uint32_t t = (uint32_t)eq_quad_shift(bits, quad + 1);
    const octet_words shifts = {s, s + 8, s + 16, s + 24, t, t + 8, t + 16, t + 24};
    *codes |= ((octet_words){a, a, a, a, b, b, b, b} >> shifts & ((1u << bits) - 1)) << to;
}

/* The integers that two quads stand for. */
EQ_INLINE void widen_octet(const eq_format *f, eq_step step, size_t row, int quad,
                           octet_ints *integers) {
    const uint32_t *low = step.low + row;
    if (eq_code_bits(f) == 8) {
        const uint32_t a = low[eq_quad_word(8, quad)], b = low[eq_quad_word(8, quad + 1)];
        const octet_words to_top = {24, 16, 8, 0, 24, 16, 8, 0};
        *integers = (octet_ints)((octet_words){a, a, a, a, b, b, b, b} << to_top) >> 24;
        return;
    }
    octet_words codes = {0};
    spread_fields(low, f->low.bits, quad, 0, &codes);
    if (f->high.bits) spread_fields(step.high + row, f->high.bits, quad, f->low.bits, &codes);
    *integers = (octet_ints)codes - f->zero;
}

EQ_INLINE void dequantize_step(const eq_format *f, eq_step step, size_t row, float *values) {
    const float d = half_to_float(eq_step_d(step)[row]);
    const float dmin = eq_has_offset(f) ? half_to_float(eq_step_dmin(step)[row]) : 0;
    const eq_affine groups[2] = {eq_group_affine(f, step, 0, row, d, dmin),
                                 eq_group_affine(f, step, eq_step_groups(f) - 1, row, d, dmin)};
    EQ_UNROLL
    for (int quad = 0; quad < EQ_QUADS; quad += 2) {
        const eq_affine group = groups[quad / 4];
        octet_ints integers;
        widen_octet(f, step, row, quad, &integers);
        octet_floats weights = __builtin_convertvector(integers, octet_floats) * group.scale;
        if (eq_has_offset(f)) weights += group.offset;
        __builtin_memcpy(values + 4 * quad, &weights, sizeof weights);
    }
}

EQ_INLINE void dequantize_row(const eq_format *f, const eq_tensor *w, size_t row, float *values) {
    const eq_panel panel = eq_panel_of(w, row / EQ_PANEL);
    row %= EQ_PANEL;
    if (f->type == EQ_F16) {
        for (size_t col = 0; col < panel.cols; col++)
            values[col] = half_to_float(((const uint16_t *)panel.data)[col * EQ_PANEL + row]);
    } else if (eq_is_float(f)) {
        for (size_t col = 0; col < panel.cols; col++)
            values[col] = eq_panel_float(f, panel, col, row);
    } else {
        for (size_t s = 0; s < panel.cols / EQ_STEP; s++)
            dequantize_step(f, eq_step_of(f, panel, s), row, values + s * EQ_STEP);
    }
}
