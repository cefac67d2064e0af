/* SSM_CONV and the gated delta net. */
#include "hexagon/host/plan.h"

enum { FLOAT = sizeof(float) };

/* The loops are tokens, channels and sequences. A tile of x includes the taps' overlap. */
bool eq_plan_ssm_conv(eq_batch *batch, const eq_op *op) {
    const eq_view *y = op->out, *x = &op->in[0], *w = &op->in[1];
    const int64_t taps = w->size[0];
    const eq_draft draft = {
        .kernel = EQ_KERNEL_SSM_CONV,
        .size = {y->size[1], y->size[0], y->size[2]},
        .largest_step = {4 * EQ_LANES, 8 * EQ_LANES},
        .cuts = {{1, EQ_LANES}, {0, 1}},
        .scratch = EQ_TRANSPOSE_SCRATCH + 2 * taps * EQ_VECTOR,
        .scratch_per_item = {EQ_VECTOR},
        .sweeps = {{y->data, y->type, EQ_OUT, .column_dim = 1,
                    .stride = {eq_stride(y, 1), FLOAT, eq_stride(y, 2)}, .item_bytes = FLOAT},
                   {x->data, x->type, EQ_IN, .row_dim = 1,
                    .stride = {FLOAT, eq_stride(x, 1), eq_stride(x, 2)},
                    .row_bytes = (taps - 1) * FLOAT, .item_bytes = FLOAT},
                   {w->data, w->type, EQ_IN, .row_dim = 1, .stride = {0, eq_stride(w, 1)},
                    .row_bytes = taps * FLOAT}},
    };
    return eq_touch_operands(batch, op, 2) && eq_add_job(batch, &draft);
}

/* The loops of a delta net: tokens; q's heads, and their repeats; the sequences that share one of
 * q's, and those of q. */
static eq_sweep per_head(const eq_op *op, const void *data, int64_t head, int64_t sequence) {
    const int64_t *q = op->in[0].size, *v = op->in[2].size;
    return (eq_sweep){data, EQ_VIEW_F32, EQ_IN,
                      .stride = {0, head, head * q[1], sequence, sequence * (v[3] / q[3])}};
}

static eq_sweep per_token(const eq_op *op, const eq_view *v, int64_t first_token) {
    eq_sweep sweep =
        per_head(op, eq_row_at(v, 0, first_token, 0), eq_stride(v, 1), eq_stride(v, 3));
    if (v == &op->in[0] || v == &op->in[1])
        sweep.stride[2] = sweep.stride[3] = 0, sweep.stride[4] = eq_stride(v, 3);
    sweep.stride[0] = eq_stride(v, 2);
    sweep.row_bytes = v->size[0] * FLOAT;
    return sweep;
}

static eq_sweep state(const eq_op *op, const eq_view *v, int64_t slot) {
    eq_sweep sweep = per_head(op, eq_row_at(v, 0, 0, slot), eq_stride(v, 1), eq_stride(v, 2));
    sweep.rows = op->in[2].size[0];
    sweep.row_bytes = sweep.row_stride = sweep.rows * FLOAT;
    return sweep;
}

/* One job runs up to the oldest state that is kept, and one more for each later state. */
bool eq_plan_delta_net(eq_batch *batch, const eq_op *op) {
    const int64_t *q = op->in[0].size, *v = op->in[2].size, tokens = v[2];
    eq_view kept = op->out[1];
    if (kept.size[3] > tokens) kept.size[3] = tokens;
    if (!eq_touch_operands(batch, op, EQ_INPUTS) || !eq_touch(batch, &kept, EQ_WRITE)) return false;
    for (int64_t slot = kept.size[3] - 1, first = 0; slot >= 0; first = tokens - slot--) {
        eq_draft draft = {
            .kernel = EQ_KERNEL_DELTA_NET,
            .serial = true,
            .size = {tokens - slot - first, q[1], v[1] / q[1], v[3] / q[3], q[3]},
            .largest_step = {EQ_LANES},
            .cuts = {{0, 1}},
            .greedy = true,
            .scratch = v[0] * FLOAT,
            .sweeps = {per_token(op, op->out, first),
                       [6] = first ? state(op, &kept, slot + 1) : state(op, &op->in[5], 0),
                       state(op, &kept, slot)},
        };
        for (int i = 0; i < 5; i++) draft.sweeps[i + 1] = per_token(op, &op->in[i], first);
        draft.sweeps[0].flags = draft.sweeps[7].flags = EQ_OUT;
        if (!eq_add_job(batch, &draft)) return false;
    }
    return true;
}
