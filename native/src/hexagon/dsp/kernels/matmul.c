/* Quantized matmul. A panel's 32 rows are a vector's 32 lanes, so tensors are used as they lie.
 * The dimensions of a tile are blocks, the outputs of one panel, and rows of activations. */
#include "core/activations.h"
#include "hexagon/dsp/kernels/kernels.h"

/* Rounds in integers, since qf32 does not round to nearest even. */
EQ_INLINE vec nearest_code(vec x) {
    return round_off(f_truncate((vec)((unsigned_vec)x + (24u << 23))), splat(24));
}

EQ_LEAF void quantize_step(const eq_format *f, const vec *x, eq_activations *out) {
    const eq_step_scale scale = eq_scale_for((uint32_t)lane_of(i_largest(f_abs(*x)), 0));
    const vec codes = nearest_code(f_scale(*x, scale.inverse));
    vec sums = codes;
    EQ_UNROLL
    for (int lanes = 8; lanes; lanes /= 2) sums += rotate(sums, lanes);
    *(unaligned_vec *)out->codes = narrow_to_bytes(codes);
    eq_finish_step(f, scale.scale, lane_of(sums, 0), lane_of(sums, 16), out);
}

void eq_kernel_quantize(const eq_tile *t) {
    const eq_format *f = eq_format_of((eq_type)t->job->variant);
    for (uint32_t row = 0; row < t->extent[1]; row++)
        for (uint32_t step = 0; step < t->extent[0]; step++)
            quantize_step(f, (const vec *)row_of(t, 1, row) + step,
                          (eq_activations *)row_of(t, 0, row) + step);
}

EQ_INLINE vec plane_of(const uint32_t *words, int bits, int quad) {
    const vec word = *(const vec *)(words + eq_quad_word(bits, quad));
    return shift_right(word, eq_quad_shift(bits, quad)) & (int32_t)eq_quad_mask(bits);
}

EQ_INLINE vec unsigned_codes(const eq_format *f, eq_step step, int quad) {
    const vec low = plane_of(step.low, f->low.bits, quad);
    if (f->low.bits == 8) return low ^ (int32_t)0x80808080;
    if (!f->high.bits) return low;
    return low | shift_left(plane_of(step.high, f->high.bits, quad), f->low.bits);
}

EQ_INLINE vec header_bytes(eq_step step, size_t at) {
    return widen_bytes(load_unaligned(step.header + at));
}

EQ_INLINE vec group_scale(const eq_format *f, eq_step step, int group, vec d) {
    if (f->scales == EQ_SCALES_NONE) return d;
    const vec bytes = header_bytes(step, eq_header_scales(f, step.group + (size_t)group));
    const vec scales = f->scales == EQ_SCALES_NIBBLES ? bytes & 15 : shift_left(bytes, 24) >> 24;
    return f_mul(d, f_from_int(scales));
}

EQ_INLINE vec group_offset(const eq_format *f, eq_step step, int group, vec dmin) {
    if (f->scales == EQ_SCALES_NONE || !eq_has_offset(f)) return dmin;
    const vec bytes = header_bytes(step, eq_header_mins(f, step.group + (size_t)group));
    return f_mul(dmin, f_from_int(-(f->scales == EQ_SCALES_NIBBLES ? bytes >> 4 : bytes)));
}

/* Widens a group of weights once, and adds its product to the sums of every row. */
EQ_INLINE void multiply_group(const eq_format *f, const eq_tile *t, eq_step step, size_t index,
                              int group, vec d, vec dmin) {
    const int quads = f->group / 4;
    const vec scale = group_scale(f, step, group, d), offset = group_offset(f, step, group, dmin);
    vec codes[EQ_QUADS];
    EQ_UNROLL
    for (int q = 0; q < quads; q++) codes[q] = unsigned_codes(f, step, group * quads + q);

    const uint32_t pitch = t->job->streams[1].pitch;
    const uint8_t *row = t->data[1] + index * sizeof(eq_activations);
    for (vec *y = (vec *)t->data[0], *end = y + t->extent[2]; y < end; y++, row += pitch) {
        const eq_activations *a = (const eq_activations *)row;
        vec dot = splat(eq_has_offset(f) ? 0 : a->bias[group]);
        EQ_UNROLL
        for (int q = 0; q < quads; q++)
            dot = dot_quads(dot, codes[q], ((const int32_t *)a->codes)[group * quads + q]);
        const vec sum = f_mul_add(f_mul(f_from_int(dot), scale), f_splat(a->scale), *y);
        *y = eq_has_offset(f) ? f_mul_add(offset, f_splat(a->sum[group]), sum) : sum;
    }
}

EQ_INLINE void multiply(const eq_format *f, const eq_tile *t) {
    const eq_panel panel = {.data = t->data[2], .headers = t->data[3]};
    const size_t steps = f->block / EQ_STEP;
    for (size_t first = 0; first < t->extent[0] * steps; first += steps) {
        const eq_step head = eq_step_of(f, panel, first);
        const vec d = f_from_half(widen_halves(load_unaligned(eq_step_d(head))));
        const vec dmin =
            eq_has_offset(f) ? f_from_half(widen_halves(load_unaligned(eq_step_dmin(head)))) : d;
        for (size_t index = first; index < first + steps; index++) {
            const eq_step step = eq_step_of(f, panel, index);
            multiply_group(f, t, step, index, 0, d, dmin);
            if (eq_step_groups(f) == 2) multiply_group(f, t, step, index, 1, d, dmin);
        }
    }
}

#define DEFINE_MULTIPLY(NAME)                                                                      \
    EQ_LEAF void multiply_##NAME(const eq_tile *t) {                                               \
        multiply(&eq_format_##NAME, t);                                                            \
    }
EQ_EACH_QUANTIZED(DEFINE_MULTIPLY)

void eq_kernel_matmul(const eq_tile *t) {
    for (uint32_t row = 0; !t->start[0] && row < t->extent[2]; row++)
        eq_fill_vectors(row_of(t, 0, row), row_of(t, 4, row), 1);
#define CALL_MULTIPLY(NAME)                                                                        \
    if (t->job->variant == EQ_##NAME) multiply_##NAME(t);
    EQ_EACH_QUANTIZED(CALL_MULTIPLY)
}
