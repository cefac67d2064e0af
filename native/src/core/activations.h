/* Activations as the integer kernels take them: 8-bit codes with a scale per step. */
#ifndef EQ_ACTIVATIONS_H
#define EQ_ACTIVATIONS_H

#include "core/panel.h"

typedef struct {
    _Alignas(16) int8_t codes[EQ_STEP]; /* -127 to 127 */
    /* Per weight group of the step. No format needs both. */
    union {
        int32_t bias[2]; /* -zero * sum of codes: starts a dot product with unsigned weights */
        float sum[2];    /* scale * sum of codes: multiplies the weights' offset */
    };
    float scale;
} eq_activations;

/* What turns a format's codes into unsigned bytes. */
EQ_INLINE int eq_unsigned_zero(const eq_format *f) {
    return eq_code_bits(f) == 8 ? 128 : f->zero;
}

typedef struct {
    float scale, inverse;
} eq_step_scale;

/* `largest` is the greatest of the step's bit patterns without their signs, which ranks NaN above
 * infinity. A step that holds either gets a NaN scale; one too small to invert counts as zero. */
EQ_INLINE eq_step_scale eq_scale_for(uint32_t largest) {
    const float magnitude = eq_bits_float(largest);
    if (largest >= EQ_FLOAT_INFINITY_BITS) return (eq_step_scale){__builtin_nanf(""), 0};
    if (magnitude < 0x1p-119f) return (eq_step_scale){0, 0};
    return (eq_step_scale){magnitude * (1.0f / 127), 127 / magnitude};
}

/* Completes a step from the sums of the first and the last 16 codes. */
EQ_INLINE void eq_finish_step(const eq_format *f, float scale, int32_t first, int32_t last,
                              eq_activations *out) {
    if (f->group == EQ_STEP) first += last;
    out->scale = scale;
    if (eq_has_offset(f)) {
        out->sum[0] = scale * (float)first;
        out->sum[1] = scale * (float)last;
    } else {
        out->bias[0] = -eq_unsigned_zero(f) * first;
        out->bias[1] = -eq_unsigned_zero(f) * last;
    }
}

#endif
