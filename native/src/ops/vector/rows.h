/* Norms and softmax. */
#include "ops/reference.h"

enum { CHAINS = 4 }; /* sums that run side by side, to hide the latency of each */

/* The sum of x - mean, or of its squares. */
EQ_INLINE float sum_row(const float *x, int64_t count, float mean, bool squares) {
    vfloat sums[CHAINS] = {0};
    for (; count >= CHAINS * LANES; count -= CHAINS * LANES, x += CHAINS * LANES) {
        EQ_UNROLL
        for (int chain = 0; chain < CHAINS; chain++) {
            const vfloat v = load(x + chain * LANES, LANES) - mean;
            sums[chain] += squares ? v * v : v;
        }
    }
    EACH_VECTOR(count, {
        const vfloat v = pad(load(x + i, n) - mean, n, 0);
        sums[0] += squares ? v * v : v;
    });
    return sum_lanes((sums[0] + sums[1]) + (sums[2] + sums[3]));
}

EQ_INLINE void norm_rows(const eq_op *op, int64_t first, int64_t end, bool centred) {
    const float *weight = op->in[1].type ? op->in[1].data : NULL, eps = op->params.eps;
    const int64_t count = op->out->size[0];
    eq_place at = eq_place_of(op->out, first);
    for (int64_t row = first; row < end; row++, eq_next_place(op->out, &at)) {
        const float *x = eq_row(&op->in[0], at);
        float *y = eq_row(op->out, at);
        /* Summing around the first item keeps the digits of a row that lies far from zero. */
        const float shift = centred ? sum_row(x, count, x[0], false) / (float)count : 0;
        const float mean = centred ? x[0] + shift : 0, rest = centred ? x[0] - mean + shift : 0;
        const float squares = sum_row(x, count, mean, true);
        const float square = op->kind != EQ_OP_L2_NORM ? squares / (float)count - rest * rest + eps
                             : squares < eps * eps     ? eps * eps
                                                       : squares;
        if (!(square > 1e-30f && square < INFINITE)) { /* out of float's range: take doubles */
            eq_reference_unit(op, row);
            continue;
        }
        const float scale = 1 / __builtin_sqrtf(square);
        if (weight)
            EACH_VECTOR(
                count,
                store(y + i, (load(x + i, n) - mean - rest) * scale * load(weight + i, n), n));
        else
            EACH_VECTOR(count, store(y + i, (load(x + i, n) - mean - rest) * scale, n));
    }
}

static void norm_range(const void *context, int64_t first, int64_t end, int worker) {
    const eq_op *op = context;
    (void)worker;
    if (op->kind == EQ_OP_LAYER_NORM)
        norm_rows(op, first, end, true);
    else
        norm_rows(op, first, end, false);
}

static eq_status norm(const eq_call *call) {
    const eq_view *out = call->op->out;
    return eq_for_ranges(call, eq_row_count(out), 2 * out->size[0] + 256, norm_range, call->op);
}

/* Writes a row's scores, and returns the largest in each lane. */
EQ_INLINE vfloat softmax_scores(uint32_t mask_type, const void *mask, float slope, float scale,
                                const float *x, float *y, int64_t count) {
    vfloat largest = splat(-FLT_MAX), waiting = largest;
    EACH_VECTOR(count, {
        vfloat score = load(x + i, n) * scale;
        if (mask_type) score += slope * load_as(mask_type, mask, i, n);
        store(y + i, score, n);
        /* Two maxima take turns, so that neither waits for the last. */
        const vfloat next = vmax(pad(score, n, -FLT_MAX), waiting);
        waiting = largest;
        largest = next;
    });
    return vmax(largest, waiting);
}

static void softmax_range(const void *context, int64_t first, int64_t end, int worker) {
    const eq_op *op = context;
    const eq_view *mask = &op->in[1];
    const eq_softmax_params p = op->params.softmax;
    const int64_t count = op->out->size[0];
    eq_place at = eq_place_of(op->out, first);
    float slope = 1;
    (void)worker;
    for (int64_t row = first; row < end; row++, eq_next_place(op->out, &at)) {
        if (row == first || !at.i1) slope = eq_alibi_slope(p.max_bias, at.i2, op->out->size[2]);
        const float *x = eq_row(&op->in[0], at), sink = eq_sink(&op->in[2], at.i2);
        float *y = eq_row(op->out, at);
        const vfloat peaks = mask->type
                                 ? WITH_TYPE(mask->type, softmax_scores, eq_repeated_row(mask, at),
                                             slope, p.scale, x, y, count)
                                 : softmax_scores(EQ_VIEW_NONE, NULL, 0, p.scale, x, y, count);
        const float largest = max_lane(vmax(peaks, splat(sink)));
        vfloat sums = pad(exp_quick(splat(sink - largest)), 1, 0);
        EACH_VECTOR(count, {
            const vfloat weight = pad(exp_quick(load(y + i, n) - largest), n, 0);
            store(y + i, weight, n);
            sums += weight;
        });
        const float total = sum_lanes(sums), share = total == 0 ? 0 : 1 / total;
        EACH_VECTOR(count, store(y + i, load(y + i, n) * share, n));
    }
}

static eq_status softmax(const eq_call *call) {
    const eq_view *out = call->op->out;
    return eq_for_ranges(call, eq_row_count(out), 5 * out->size[0] + 512, softmax_range, call->op);
}
