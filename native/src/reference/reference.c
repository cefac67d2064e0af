/* The plain version of every kernel. It runs on any CPU, and the others are tested against it. */
#include "ops/dispatch.h"

static void quantize_activations(const eq_format *f, const float *x, size_t steps,
                                 eq_activations *out, size_t stride) {
    for (size_t s = 0; s < steps; s++, x += EQ_STEP) {
        eq_activations *step = out + s * stride;
        uint32_t largest = 0;
        for (int i = 0; i < EQ_STEP; i++) {
            const uint32_t bits = eq_float_bits(x[i]) & EQ_FLOAT_ABS_MASK;
            largest = bits > largest ? bits : largest;
        }
        const eq_step_scale scale = eq_scale_for(largest);
        int32_t sums[2] = {0, 0};
        for (int i = 0; i < EQ_STEP; i++) {
            step->codes[i] = scale.inverse ? (int8_t)eq_round(x[i] * scale.inverse) : 0;
            sums[i / 16] += step->codes[i];
        }
        eq_finish_step(f, scale.scale, sums[0], sums[1], step);
    }
}

/* One step of one row of weights. */
typedef struct {
    int16_t values[EQ_STEP];
    eq_affine groups[2];
} widened;

EQ_INLINE void widen(const eq_format *f, eq_step step, size_t row, widened *out) {
    EQ_UNROLL
    for (int quad = 0; quad < EQ_QUADS; quad++) {
        const uint32_t codes = eq_widen_quad(f, step, quad, row);
        for (int i = 0; i < 4; i++)
            out->values[quad * 4 + i] = (int16_t)eq_code_value(f, (uint8_t)(codes >> 8 * i));
    }
    const float d = eq_half_to_float(eq_step_d(step)[row]);
    const float dmin = eq_has_offset(f) ? eq_half_to_float(eq_step_dmin(step)[row]) : 0;
    for (int g = 0; g < eq_step_groups(f); g++)
        out->groups[g] = eq_group_affine(f, step, g, row, d, dmin);
}

EQ_INLINE float dot_step(const eq_format *f, const widened *w, const eq_activations *a) {
    float sum = 0;
    for (int g = 0; g < eq_step_groups(f); g++) {
        int32_t dot = 0;
        for (int i = g * f->group; i < (g + 1) * f->group; i++) dot += w->values[i] * a->codes[i];
        sum += (float)dot * w->groups[g].scale * a->scale;
        if (eq_has_offset(f)) sum += w->groups[g].offset * a->sum[g];
    }
    return sum;
}

EQ_INLINE void multiply_quantized(const eq_format *f, const eq_product *p) {
    const size_t rows = p->args.rows;
    float sums[EQ_BATCH][EQ_PANEL];
    __builtin_memset(sums, 0, rows * sizeof *sums);
    for (size_t s = 0; s < p->panel.cols / EQ_STEP; s++)
        for (size_t i = 0; i < p->width; i++) {
            widened weights;
            widen(f, eq_step_of(f, p->panel, s), i, &weights);
            for (size_t row = 0; row < rows; row++)
                sums[row][i] += dot_step(f, &weights, &p->activations[s * rows + row]);
        }
    for (size_t row = 0; row < rows; row++) eq_store_sums(p, row, sums[row]);
}

EQ_INLINE void multiply_float(const eq_format *f, const eq_product *p) {
    for (size_t row = 0; row < p->args.rows; row++) {
        double exact[EQ_PANEL] = {0};
        float sums[EQ_PANEL];
        for (size_t col = 0; col < p->panel.cols; col++) {
            const double x = p->args.x[row * p->args.x_stride + col];
            for (size_t i = 0; i < p->width; i++)
                exact[i] += x * eq_panel_float(f, p->panel, col, i);
        }
        for (size_t i = 0; i < EQ_PANEL; i++) sums[i] = (float)exact[i];
        eq_store_sums(p, row, sums);
    }
}

EQ_INLINE void dequantize_row(const eq_format *f, const eq_tensor *w, size_t row, float *values) {
    const eq_panel panel = eq_panel_of(w, row / EQ_PANEL);
    if (eq_is_float(f)) {
        for (size_t col = 0; col < w->cols; col++)
            values[col] = eq_panel_float(f, panel, col, row % EQ_PANEL);
        return;
    }
    for (size_t s = 0; s < w->cols / EQ_STEP; s++, values += EQ_STEP) {
        widened weights;
        widen(f, eq_step_of(f, panel, s), row % EQ_PANEL, &weights);
        for (int i = 0; i < EQ_STEP; i++) {
            const eq_affine group = weights.groups[i / f->group];
            const float scaled = group.scale * (float)weights.values[i];
            values[i] = eq_has_offset(f) ? scaled + group.offset : scaled;
        }
    }
}

EQ_DEFINE_KERNELS(eq_kernels_reference, quantize_activations, NULL);

const eq_backend eq_backend_reference = {
    .name = "reference",
    .kernels = &eq_kernels_reference,
    .run_operator = eq_run_reference,
};
