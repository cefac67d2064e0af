/* Operators whose rows are independent of each other. */
#include <math.h>

#include "hexagon/host/plan.h"
#include "ops/formulas.h"

static eq_draft draft_of(eq_kernel_id kernel, const eq_op *op) {
    eq_draft draft = {.kernel = kernel, .variant = op->kind, .params = op->params};
    for (int s = 0; s < EQ_JOB_STREAMS; s++) draft.sweeps[s].flags = s ? EQ_IN : EQ_OUT;
    return draft;
}

static bool add_rows(eq_batch *batch, eq_draft *draft, const eq_view *views, int count) {
    eq_nest(draft, views, count, true);
    return eq_add_job(batch, draft);
}

bool eq_plan_elementwise(eq_batch *batch, const eq_op *op) {
    const bool maps = op->kind == EQ_OP_UNARY || op->kind == EQ_OP_GLU;
    const eq_map_params *p = &op->params.map;
    const bool has_numbers = maps && p->function >= EQ_FN_SCALE;
    if (has_numbers && !(eq_is_moderate(p->alpha) && eq_is_moderate(p->beta))) return false;
    eq_draft draft = draft_of(maps ? EQ_KERNEL_MAP : EQ_KERNEL_BINARY, op);
    eq_nest(&draft, (eq_view[]){op->out[0], op->in[0], op->in[1]}, 3, false);
    return eq_touch_operands(batch, op, 2) && eq_add_job(batch, &draft);
}

bool eq_plan_norm(eq_batch *batch, const eq_op *op) {
    eq_draft draft = draft_of(EQ_KERNEL_NORM, op);
    return eq_is_moderate(op->params.eps) && eq_touch_operands(batch, op, 2) &&
           add_rows(batch, &draft, (eq_view[]){op->out[0], op->in[0], op->in[1]}, 3);
}

bool eq_plan_softmax(eq_batch *batch, const eq_op *op) {
    const int64_t heads = op->out->size[2];
    eq_view views[5] = {op->out[0], op->in[0], op->in[1],
                        eq_dense_view(op->in[2].type, op->in[2].data, 1, 1, heads, 1)};
    eq_draft draft = draft_of(EQ_KERNEL_SOFTMAX, op);
    draft.sweeps[2].flags = EQ_STREAM_MASK;
    draft.scratch_per_item[0] = op->in[1].type == EQ_VIEW_F16 ? sizeof(float) : 0;
    return eq_is_moderate(op->params.softmax.scale) && eq_touch_operands(batch, op, 3) &&
           eq_slope_table(batch, op->params.softmax.max_bias, heads, &views[4]) &&
           add_rows(batch, &draft, views, 5);
}

/* Angles need more digits than a float has, so the host works them out: once for all heads. */
static void fill_rope_tables(const eq_op *op, float *cosines, float *sines) {
    const eq_rope_params *p = &op->params.rope;
    const double magnitude = eq_rope_magnitude(p);
    for (int64_t pair = 0; pair < p->dims / 2; pair++) {
        const int64_t i = p->neox ? pair : 2 * pair, j = p->neox ? i + p->dims / 2 : i + 1;
        double rate;
        eq_rope_rates(op, pair, 1, &rate);
        for (int64_t token = 0; token < op->out->size[2]; token++) {
            const double angle = rate * (double)eq_read_index(&op->in[1], token, 0, 0);
            const int64_t row = token * p->dims;
            cosines[row + i] = cosines[row + j] = (float)(magnitude * cos(angle));
            sines[row + i] = -(sines[row + j] = (float)(magnitude * sin(angle)));
        }
    }
}

bool eq_plan_rope(eq_batch *batch, const eq_op *op) {
    const int64_t dims = op->params.rope.dims, tokens = op->out->size[2];
    if (!dims || !eq_is_settled(batch, &op->in[2]) || !eq_touch_operands(batch, op, 1))
        return false;
    float *cosines = eq_batch_memory(batch, (size_t)(2 * dims * tokens) * sizeof(float), EQ_READ);
    if (!cosines) return false;
    float *sines = cosines + dims * tokens;
    fill_rope_tables(op, cosines, sines);
    const eq_view views[] = {op->out[0], op->in[0],
                             eq_dense_view(EQ_VIEW_F32, cosines, dims, 1, tokens, 1),
                             eq_dense_view(EQ_VIEW_F32, sines, dims, 1, tokens, 1)};
    eq_draft draft = draft_of(EQ_KERNEL_ROPE, op);
    return add_rows(batch, &draft, views, 4);
}

/* Makes stream `s` take its rows from `table`, one for each row of `shape`. The caller fills in
 * their offsets. */
static uint32_t *index_rows(eq_batch *batch, eq_draft *draft, int s, const eq_view *table,
                            const eq_view *shape, eq_view *indexed) {
    const int64_t *size = shape->size;
    *indexed = (eq_view){.data = table->data,
                         .type = table->type,
                         .size = {size[0], size[1], size[2], size[3]},
                         .stride = {0, 1, size[1], size[1] * size[2]}};
    draft->sweeps[s].flags |= EQ_STREAM_INDEXED;
    draft->sweeps[s].first_index = (uint32_t)batch->level.row_offsets;
    return eq_touch_rows(batch, table, s ? EQ_READ : EQ_WRITE, (size_t)eq_row_count(shape));
}

/* `at` has the id as its first index. */
static uint32_t row_offset(const eq_view *table, eq_place at) {
    if (!eq_in_range(at.i1, table->size[1])) return EQ_NO_ROW;
    return (uint32_t)((const char *)eq_repeated_row(table, at) - (const char *)table->data);
}

static bool gather(eq_batch *batch, eq_draft *draft, int s, const eq_op *op, eq_view *views) {
    const eq_view *table = &op->in[s - 1], *ids = &op->in[s];
    uint32_t *offsets = index_rows(batch, draft, s, table, op->out, &views[s]);
    if (!offsets) return false;
    eq_place at = {0, 0, 0};
    for (int64_t rows = eq_row_count(op->out); rows--; eq_next_place(op->out, &at))
        *offsets++ =
            row_offset(table, (eq_place){eq_read_index(ids, at.i1, at.i2, at.i3), at.i2, at.i3});
    return eq_touch_operands(batch, op, s - 1) && add_rows(batch, draft, views, s + 1);
}

bool eq_plan_add_id(eq_batch *batch, const eq_op *op) {
    eq_draft draft = draft_of(EQ_KERNEL_BINARY, op);
    draft.variant = EQ_OP_ADD;
    return gather(batch, &draft, 2, op, (eq_view[3]){op->out[0], op->in[0]});
}

/* One row of weights is a thin slice of its panel, which DMA would fetch a word at a time. */
bool eq_plan_get_rows(eq_batch *batch, const eq_op *op) {
    eq_draft draft = {.kernel = EQ_KERNEL_CONVERT, .sweeps[0].flags = EQ_STREAM_OUTPUT};
    return op->in[0].type != EQ_VIEW_WEIGHTS &&
           gather(batch, &draft, 1, op, (eq_view[2]){op->out[0]});
}

bool eq_plan_set_rows(eq_batch *batch, const eq_op *op) {
    enum { MOST_IDS = 4096 }; /* each is compared with each */
    const eq_view *x = &op->in[0], *ids = &op->in[1];
    const int64_t count = x->size[1];
    eq_draft draft = {.kernel = EQ_KERNEL_CONVERT,
                      .scratch_per_item = {sizeof(float)},
                      .sweeps[0].flags = EQ_STREAM_OUTPUT};
    eq_view views[2] = {[1] = *x};
    if (count > MOST_IDS || !eq_touch(batch, x, EQ_READ)) return false;
    uint32_t *offsets = index_rows(batch, &draft, 0, op->out, x, views);
    if (!offsets) return false;
    for (int64_t i = 0; i < count; i++) {
        /* Workers write in any order, so only the last of equal ids is kept. */
        int64_t id = eq_read_index(ids, i, 0, 0);
        for (int64_t later = i + 1; later < count; later++)
            if (eq_read_index(ids, later, 0, 0) == id) id = -1;
        for (int64_t plane = 0; plane < x->size[2] * x->size[3]; plane++)
            offsets[plane * count + i] =
                row_offset(op->out, (eq_place){id, plane % x->size[2], plane / x->size[2]});
    }
    return add_rows(batch, &draft, views, 2);
}
