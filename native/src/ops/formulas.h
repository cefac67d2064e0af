/* The parts of the operators' definitions that do not depend on the data. */
#ifndef EQ_FORMULAS_H
#define EQ_FORMULAS_H

#include "ops/view.h"

#define EQ_PI 3.14159265358979323846

/* What a head's mask is multiplied by. */
float eq_alibi_slope(float max_bias, int64_t head, int64_t heads);

/* Writes the angle, in radians per position, of `count` pairs of a rope operator from `first`. */
void eq_rope_rates(const eq_op *op, int64_t first, int64_t count, double *rates);
/* What rotated channels are multiplied by. */
float eq_rope_magnitude(const eq_rope_params *p);

/* A head's sink; without sinks, one that takes no share. */
EQ_INLINE float eq_sink(const eq_view *sinks, int64_t head) {
    return sinks->type ? ((const float *)sinks->data)[head] : -__builtin_inff();
}

/* How many keys a query of an attention operator sees. */
EQ_INLINE int64_t eq_visible_keys(const eq_op *op, int64_t query) {
    const int64_t keys = op->in[1].size[1];
    const int64_t last = op->in[5].type ? eq_read_index(&op->in[5], query, 0, 0) : -1;
    return eq_in_range(last, keys) ? last + 1 : keys;
}

#endif
