#include "hexagon/host/plan.h"
#include "ops/formulas.h"

/* The loops. A tile's rows are queries or, for a single token, the heads that share their keys. */
enum { KEYS, ROWS, OTHER, KEY_HEAD, SEQUENCE_IN_GROUP, KEY_SEQUENCE };

typedef struct {
    int query_loop, head_loop;
    int64_t heads, sequences; /* that share their keys */
} grouping;

/* For a view of [any, queries, heads, sequences]. */
static eq_sweep per_query(grouping g, const eq_view *v, uint8_t flags) {
    eq_sweep sweep = {v->data, v->type, flags, .row_dim = ROWS,
                      .row_bytes = v->size[0] * eq_item_size(v->type)};
    sweep.stride[g.query_loop] = eq_stride(v, 1);
    sweep.stride[g.head_loop] = eq_stride(v, 2);
    sweep.stride[KEY_HEAD] = g.heads * eq_stride(v, 2);
    sweep.stride[SEQUENCE_IN_GROUP] = eq_stride(v, 3);
    sweep.stride[KEY_SEQUENCE] = g.sequences * eq_stride(v, 3);
    return sweep;
}

static eq_sweep per_key(const eq_view *v) {
    return (eq_sweep){
        v->data,
        v->type,
        EQ_IN,
        .row_dim = KEYS,
        .stride = {eq_stride(v, 1), [KEY_HEAD] = eq_stride(v, 2), [KEY_SEQUENCE] = eq_stride(v, 3)},
        .row_bytes = v->size[0] * eq_item_size(v->type)};
}

/* Lists how many keys each query sees, and leaves out the keys that none does. */
static bool clip_keys(eq_batch *batch, eq_op *op, eq_view *visible) {
    const int64_t queries = op->in[0].size[1];
    if (!op->in[5].type) return true;
    uint32_t *counts = eq_batch_memory(batch, (size_t)queries * sizeof *counts, EQ_READ), most = 0;
    if (!counts || op->in[1].size[1] > INT32_MAX) return false;
    for (int64_t query = 0; query < queries; query++)
        if ((counts[query] = (uint32_t)eq_visible_keys(op, query)) > most) most = counts[query];
    op->in[1].size[1] = op->in[2].size[1] = op->in[3].size[0] = most;
    *visible = eq_dense_view(EQ_VIEW_I32, counts, 1, queries, 1, 1);
    return true;
}

bool eq_plan_attention(eq_batch *batch, const eq_op *given) {
    eq_op op = *given;
    const eq_view *q = &op.in[0], *k = &op.in[1], *v = &op.in[2], *mask = &op.in[3];
    const eq_softmax_params *p = &op.params.softmax;
    eq_view slopes, visible = {0}, y = op.out[0];
    for (int d = 1; mask->type && d < EQ_DIMS; d++)
        if (mask->size[d] != 1 && mask->size[d] != q->size[d]) return false;
    if (!eq_is_moderate(p->scale) || !eq_is_moderate(p->softcap) ||
        (p->softcap != 0 && !eq_is_moderate(p->scale / p->softcap)) ||
        !clip_keys(batch, &op, &visible) || !eq_touch_operands(batch, &op, 5) ||
        !eq_slope_table(batch, p->max_bias, q->size[2], &slopes))
        return false;

    const bool one_token = q->size[1] == 1;
    const grouping g = {one_token ? OTHER : ROWS, one_token ? ROWS : OTHER, q->size[2] / k->size[2],
                        q->size[3] / k->size[3]};
    const eq_view sinks = eq_dense_view(op.in[4].type, op.in[4].data, 1, 1, q->size[2], 1);
    y.size[1] = q->size[1], y.stride[1] = op.out->stride[2];
    y.size[2] = q->size[2], y.stride[2] = op.out->stride[1];
    const int64_t value_vectors = (int64_t)eq_round_up((size_t)v->size[0], EQ_LANES);
    eq_draft draft = {
        .kernel = EQ_KERNEL_ATTENTION,
        .params = op.params,
        .serial = true,
        .greedy = true,
        .size = {k->size[1], [KEY_HEAD] = k->size[2], g.sequences, k->size[3]},
        .largest_step = {8 * EQ_LANES, 128},
        .cuts = {{KEYS, EQ_LANES}, {ROWS, 1}},
        .scratch = EQ_TRANSPOSE_SCRATCH + (2 + q->size[0] + value_vectors) * EQ_VECTOR,
        .scratch_per_item[ROWS] = 2 * EQ_VECTOR,
        .sweeps = {per_query(g, &y, EQ_OUT), per_query(g, q, EQ_IN),
                   per_query(g, mask, EQ_STREAM_MASK), per_query(g, &sinks, EQ_IN),
                   per_query(g, &slopes, 0), per_key(k), per_key(v), per_query(g, &visible, 0)},
    };
    draft.size[g.query_loop] = q->size[1];
    draft.size[g.head_loop] = g.heads;
    draft.sweeps[2].row_bytes = 0;
    draft.sweeps[2].item_bytes = draft.sweeps[2].stride[KEYS] = eq_item_size(mask->type);
    return eq_add_job(batch, &draft);
}
