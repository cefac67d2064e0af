/* Flash attention. The dimensions of a tile are keys and queries. Keys go 32 at a time, one to a
 * lane, and each query keeps a running maximum and total, so no row of scores is ever stored. */
#include "hexagon/dsp/kernels/kernels.h"

enum { Y, Q, MASK, SINK, SLOPE, K, V, VISIBLE };

typedef struct {
    vec largest, total; /* `total` is summed across its lanes at the end */
} running;

/* The scratch memory, in this order. */
typedef struct {
    vec *transposing, *scores, *mask, *keys, *values;
    running *queries;
    uint32_t depth, width; /* of a key in floats, and of a value in vectors */
} workspace;

static workspace workspace_of(const eq_tile *t) {
    workspace w = {.transposing = t->scratch,
                   .depth = t->job->streams[Q].row_bytes / sizeof(float),
                   .width = vectors_for(t->job->streams[Y].row_bytes / sizeof(float))};
    w.scores = w.transposing + EQ_TRANSPOSE_VECTORS;
    w.mask = w.scores + 1;
    w.keys = w.mask + 1;
    w.values = w.keys + w.depth;
    w.queries = (running *)(w.values + EQ_LANES * w.width);
    return w;
}

EQ_LEAF void begin(running *state, float sink) {
    state->largest = f_splat(sink);
    state->total = (lane_numbers() == 0) & f_splat(sink == EQ_MASKED ? 0 : 1);
}

EQ_LEAF void score(const workspace *w, const float *q, const eq_softmax_params *p) {
    vec sum = {0};
    for (uint32_t i = 0; i < w->depth; i++) sum = f_mul_add(w->keys[i], f_splat(q[i]), sum);
    *w->scores = p->softcap == 0 ? f_scale(sum, p->scale)
                                 : f_scale(f_tanh(f_scale(sum, p->scale / p->softcap)), p->softcap);
}

/* Turns the scores into weights, and rescales what was summed under an older maximum. */
EQ_LEAF void weigh(const workspace *w, running *state, const vec *mask, float slope, uint32_t keys,
                   vec *y) {
    vec scores = mask ? apply_mask(*w->scores, *mask, f_splat(slope)) : *w->scores;
    scores = choose(lanes_within(0, keys), scores, f_splat(EQ_MASKED));
    const vec largest = f_max(state->largest, f_largest(scores));
    const vec fading = weight_of(state->largest, largest), weights = weight_of(scores, largest);
    state->largest = largest;
    state->total = f_mul_add(state->total, fading, weights);
    *w->scores = weights;
    for (uint32_t i = 0; i < w->width; i++) y[i] = f_mul(y[i], fading);
}

EQ_LEAF void mix(const workspace *w, uint32_t keys, vec *y) {
    const int32_t *weights = (const int32_t *)w->scores;
    for (uint32_t i = 0; i < w->width; i++) {
        vec sum = y[i];
        for (uint32_t key = 0; key < keys; key++)
            sum = f_mul_add(w->values[key * w->width + i], splat(weights[key]), sum);
        y[i] = sum;
    }
}

EQ_LEAF void finish(const running *state, vec *y, uint32_t width) {
    const vec share = share_of(f_total(state->total));
    for (uint32_t i = 0; i < width; i++) y[i] = f_mul(y[i], share);
}

static void load_keys(const eq_tile *t, const workspace *w, uint32_t first, uint32_t keys) {
    const eq_stream *streams = t->job->streams;
    eq_transpose_rows(streams[K].type, row_of(t, K, first), streams[K].pitch, keys, w->depth,
                      w->keys, w->transposing);
    for (uint32_t key = 0; key < keys; key++) {
        vec *to = w->values + key * w->width;
        const vec *row = eq_as_floats(streams[V].type, row_of(t, V, first + key), w->width, to);
        if (row != to) eq_fill_vectors(to, row, w->width);
    }
}

static void attend(const eq_tile *t, const workspace *w, uint32_t first) {
    const uint32_t keys = eq_min(EQ_LANES, t->extent[0] - first), before = t->start[0] + first;
    const eq_stream *masks = &t->job->streams[MASK];
    bool loaded = false;
    for (uint32_t query = 0; query < t->extent[1]; query++) {
        const uint32_t *visible = row_of(t, VISIBLE, query);
        if (visible && *visible <= before) continue;
        if (!loaded) load_keys(t, w, first, keys);
        loaded = true;
        const uint32_t seen = visible ? eq_min(keys, *visible - before) : keys;
        const uint8_t *row = row_of(t, MASK, query);
        const vec *mask =
            row ? eq_as_floats(masks->type, row + first * masks->item_bytes, 1, w->mask) : NULL;
        vec *y = row_of(t, Y, query);
        score(w, row_of(t, Q, query), &t->job->params.softmax);
        weigh(w, &w->queries[query], mask, float_of(t, SLOPE, query, 1), seen, y);
        mix(w, seen, y);
    }
}

void eq_kernel_attention(const eq_tile *t) {
    const workspace w = workspace_of(t);
    for (uint32_t query = 0; !t->start[0] && query < t->extent[1]; query++) {
        begin(&w.queries[query], float_of(t, SINK, query, EQ_MASKED));
        eq_fill_vectors(row_of(t, Y, query), NULL, w.width);
    }
    for (uint32_t first = 0; first < t->extent[0]; first += EQ_LANES) attend(t, &w, first);
    for (uint32_t query = 0; ends_dimension_0(t) && query < t->extent[1]; query++)
        finish(&w.queries[query], row_of(t, Y, query), w.width);
}
