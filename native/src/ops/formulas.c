#include "ops/formulas.h"

#include <math.h>

float eq_alibi_slope(float max_bias, int64_t head, int64_t heads) {
    if (max_bias <= 0) return 1;
    int64_t power = 1;
    while (2 * power <= heads) power *= 2;
    const double steps = head < power ? (double)(head + 1) : (double)(head - power) + 0.5;
    return (float)pow(2, -max_bias * steps / (double)power);
}

static double clamp(double value, double low, double high) {
    return value < low ? low : value > high ? high : value;
}

/* The pair that turns so many times over the original context. */
static double pair_turning(const eq_rope_params *p, double turns) {
    return p->dims * log(p->original_context / (2 * EQ_PI * turns)) / (2 * log(p->base));
}

void eq_rope_rates(const eq_op *op, int64_t first, int64_t count, double *rates) {
    const eq_rope_params *p = &op->params.rope;
    const float *factors = op->in[2].type ? op->in[2].data : NULL;
    double low = 0, width = 1;
    if (p->ext_factor != 0) {
        low = clamp(floor(pair_turning(p, p->beta_fast)), 0, INFINITY);
        const double high = clamp(ceil(pair_turning(p, p->beta_slow)), -INFINITY, p->dims - 1.0);
        width = clamp(high - low, 0.001, INFINITY);
    }
    const double ratio = pow(p->base, -2.0 / p->dims);
    double rate = first ? pow(ratio, (double)first) : 1;
    for (int64_t pair = first; pair < first + count; pair++, rate *= ratio) {
        double scale = p->freq_scale;
        if (p->ext_factor != 0)
            scale += (1 - scale) * p->ext_factor * (1 - clamp(((double)pair - low) / width, 0, 1));
        *rates++ = factors ? scale * rate / factors[pair] : scale * rate;
    }
}

float eq_rope_magnitude(const eq_rope_params *p) {
    if (p->ext_factor == 0) return p->attn_factor;
    return (float)(p->attn_factor * (1 - 0.1 * log(p->freq_scale)));
}
