/* Attention for one query, as in decoding. The lanes are channels. Keys come in blocks, with the
 * sums rescaled whenever the largest score grows. */

enum { ROW_KEYS = 256 };

/* A query and all that it reads. */
typedef struct {
    const float *q;
    const void *k, *v, *mask; /* mask may be NULL */
    float *y;
    int64_t keys;
    float slope, sink;
} query;

static query query_at(const eq_op *op, eq_place at) {
    const eq_view *q = &op->in[0], *k = &op->in[1];
    const int64_t head = at.i2 / (q->size[2] / k->size[2]);
    const int64_t sequence = at.i3 ? at.i3 / (q->size[3] / k->size[3]) : 0;
    return (query){
        .q = eq_row(q, at),
        .k = eq_row_at(k, 0, head, sequence),
        .v = eq_row_at(&op->in[2], 0, head, sequence),
        .mask = op->in[3].type ? eq_repeated_row(&op->in[3], at) : NULL,
        .y = eq_row_at(op->out, at.i2, at.i1, at.i3),
        .keys = eq_visible_keys(op, at.i1),
        .slope = eq_alibi_slope(op->params.softmax.max_bias, at.i2, q->size[2]),
        .sink = eq_sink(&op->in[4], at.i2),
    };
}

EQ_INLINE vfloat cap_scores(vfloat scores, float cap) {
    return cap == 0 ? scores : cap * vtanh(scores * (1 / cap));
}

EQ_INLINE vfloat mask_scores(vfloat scores, vfloat mask, vfloat slope) {
    return choose(mask == -INFINITE, mask, scores + slope * mask);
}

EQ_INLINE vfloat load_mask(const eq_op *op, const void *row, int64_t at, int n) {
    return op->in[3].type == EQ_VIEW_F16 ? load_as(EQ_VIEW_F16, row, at, n)
                                         : load_as(EQ_VIEW_F32, row, at, n);
}

/* The products of q with `count` keys, up to LANES. */
EQ_INLINE vfloat dot_keys(uint32_t type, const eq_view *k, const void *first, int count,
                          const float *q) {
    enum { AT_ONCE = 4 };
    vfloat dots[LANES] = {0};
    EQ_UNROLL
    for (int base = 0; base < LANES; base += AT_ONCE) {
        if (base >= count) continue;
        const void *keys[AT_ONCE];
        EQ_UNROLL
        for (int j = 0; j < AT_ONCE; j++)
            keys[j] = advance(first, least(base + j, count - 1) * k->stride[1]);
        EACH_VECTOR(k->size[0], {
            const vfloat part = load(q + i, n);
            EQ_UNROLL
            for (int j = 0; j < AT_ONCE; j++) dots[base + j] += part * load_as(type, keys[j], i, n);
        });
    }
    return sum_each(dots);
}

/* Writes the scores of a block of keys, padded to whole vectors, and returns the largest. */
EQ_INLINE float score_keys(uint32_t type, const eq_op *op, const query *row, int64_t start,
                           int64_t count, float *scores) {
    const eq_view *k = &op->in[1];
    vfloat largest = splat(-FLT_MAX);
    for (int64_t i = 0; i < count; i += LANES) {
        const int n = (int)least(LANES, count - i);
        const vfloat mask = row->mask ? load_mask(op, row->mask, start + i, n) : splat(0);
        vfloat score = splat(-INFINITE);
        if (!row->mask ||
            sum_lanes(choose(pad(mask, n, -INFINITE) == score, splat(0), splat(1))) > 0) {
            score = dot_keys(type, k, advance(row->k, (start + i) * k->stride[1]), n, row->q);
            score = cap_scores(score * op->params.softmax.scale, op->params.softmax.softcap);
            score = pad(mask_scores(score, mask, splat(row->slope)), n, -INFINITE);
        }
        store(scores + i, score, LANES);
        largest = vmax(score, largest);
    }
    return max_lane(largest);
}

typedef struct {
    const void *values; /* of the block's first key */
    int64_t stride, count;
    const float *scores, *weights;
    float rescale; /* of what y holds so far */
} value_block;

/* Adds the weighted values to `vectors` vectors of y, of `n` lanes each, from channel `at`. */
EQ_INLINE void add_values(uint32_t type, value_block b, float *y, int64_t at, int vectors, int n) {
    vfloat sums[8] = {0};
    for (int64_t key = 0; key < b.count; key++) {
        if (eq_float_bits(b.scores[key]) == eq_float_bits(-INFINITE)) continue;
        EQ_UNROLL
        for (int j = 0; j < vectors; j++)
            sums[j] += b.weights[key] *
                       load_as(type, advance(b.values, key * b.stride), at + j * LANES, n);
    }
    EQ_UNROLL
    for (int j = 0; j < vectors; j++)
        store(y + at + j * LANES, load(y + at + j * LANES, n) * b.rescale + sums[j], n);
}

EQ_INLINE void add_all_values(uint32_t type, value_block b, float *y, int64_t width) {
    int64_t at = 0;
    for (; at + 8 * LANES <= width; at += 8 * LANES) add_values(type, b, y, at, 8, LANES);
    for (; at + 4 * LANES <= width; at += 4 * LANES) add_values(type, b, y, at, 4, LANES);
    EACH_VECTOR(width - at, add_values(type, b, y, at + i, 1, n));
}

static void attend_row(const eq_op *op, const query *row) {
    const eq_view *v = &op->in[2];
    _Alignas(vfloat) float scores[ROW_KEYS], weights[ROW_KEYS];
    float *y = row->y, largest = row->sink > -FLT_MAX ? row->sink : -FLT_MAX;
    vfloat totals = pad(exp_quick(splat(row->sink - largest)), 1, 0);
    EACH_VECTOR(v->size[0], store(y + i, splat(0), n));
    for (int64_t start = 0; start < row->keys; start += ROW_KEYS) {
        const int64_t count = least(ROW_KEYS, row->keys - start);
        const float peak = WITH_TYPE(op->in[1].type, score_keys, op, row, start, count, scores);
        const float before = largest;
        if (peak > largest) largest = peak;
        const float rescale = exp_quick(splat(before - largest))[0];
        totals *= rescale;
        for (int64_t i = 0; i < count; i += LANES) {
            const vfloat weight = exp_quick(load(scores + i, LANES) - largest);
            store(weights + i, weight, LANES);
            totals += weight;
        }
        const value_block block = {
            advance(row->v, start * v->stride[1]), v->stride[1], count, scores, weights, rescale};
        WITH_TYPE(v->type, add_all_values, block, y, v->size[0]);
    }
    const float total = sum_lanes(totals), share = total == 0 ? 0 : 1 / total;
    EACH_VECTOR(v->size[0], store(y + i, load(y + i, n) * share, n));
}
