#include "hexagon/host/plan.h"

#include "ops/formulas.h"

bool eq_plan(eq_batch *batch, const eq_op *op) {
    static eq_planner *const planners[EQ_OP_KINDS] = {
        [EQ_OP_ADD] = eq_plan_elementwise,   [EQ_OP_SUB] = eq_plan_elementwise,
        [EQ_OP_MUL] = eq_plan_elementwise,   [EQ_OP_DIV] = eq_plan_elementwise,
        [EQ_OP_UNARY] = eq_plan_elementwise, [EQ_OP_GLU] = eq_plan_elementwise,
        [EQ_OP_RMS_NORM] = eq_plan_norm,     [EQ_OP_L2_NORM] = eq_plan_norm,
        [EQ_OP_LAYER_NORM] = eq_plan_norm,   [EQ_OP_SOFTMAX] = eq_plan_softmax,
        [EQ_OP_ROPE] = eq_plan_rope,         [EQ_OP_ATTENTION] = eq_plan_attention,
        [EQ_OP_SSM_CONV] = eq_plan_ssm_conv, [EQ_OP_DELTA_NET] = eq_plan_delta_net,
        [EQ_OP_ADD_ID] = eq_plan_add_id,     [EQ_OP_GET_ROWS] = eq_plan_get_rows,
        [EQ_OP_SET_ROWS] = eq_plan_set_rows, [EQ_OP_CONCAT] = eq_plan_concat,
        [EQ_OP_COPY] = eq_plan_copy,         [EQ_OP_MATMUL] = eq_plan_matmul,
    };
    if (!planners[op->kind] || !eq_item_count(op->out)) return false;
    /* Planners read the indices. */
    for (int i = 0; i < EQ_INPUTS; i++) {
        const bool indices = op->in[i].type == EQ_VIEW_I32 || op->in[i].type == EQ_VIEW_I64;
        if (indices && !eq_is_settled(batch, &op->in[i])) return false;
    }
    return planners[op->kind](batch, op);
}

bool eq_touch_operands(eq_batch *batch, const eq_op *op, int inputs) {
    for (int i = 0; i < inputs; i++)
        if (!eq_touch(batch, &op->in[i], EQ_READ)) return false;
    return eq_touch(batch, op->out, EQ_WRITE);
}

bool eq_slope_table(eq_batch *batch, float max_bias, int64_t heads, eq_view *view) {
    *view = (eq_view){0};
    if (max_bias <= 0) return true;
    float *slopes = eq_batch_memory(batch, (size_t)heads * sizeof(float), EQ_READ);
    for (int64_t h = 0; slopes && h < heads; h++) slopes[h] = eq_alibi_slope(max_bias, h, heads);
    *view = eq_dense_view(EQ_VIEW_F32, slopes, 1, 1, heads, 1);
    return slopes;
}

typedef struct {
    eq_draft *draft;
    int loops, first_to_merge;
} nest;

/* A loop that continues the one before, for every stream, becomes part of it. */
static void add_loop(nest *n, int64_t size, const int64_t *strides) {
    eq_draft *draft = n->draft;
    const int last = n->loops - 1;
    if (size == 1 && n->loops) return;
    bool merges = last >= n->first_to_merge;
    for (int s = 0; merges && s < EQ_JOB_STREAMS; s++)
        merges = strides[s] == draft->sweeps[s].stride[last] * draft->size[last];
    if (merges) {
        draft->size[last] *= size;
        return;
    }
    for (int s = 0; s < EQ_JOB_STREAMS; s++) draft->sweeps[s].stride[n->loops] = strides[s];
    draft->size[n->loops++] = size;
}

/* A dimension in which a view repeats becomes two loops. At most one view may repeat there. */
static void add_dimension(nest *n, const eq_view *views, int count, int d) {
    const int64_t size = views->size[d];
    int64_t period = size, within[EQ_JOB_STREAMS] = {0}, across[EQ_JOB_STREAMS] = {0};
    for (int s = 0; s < count; s++)
        if (views[s].type && views[s].size[d] > 1 && views[s].size[d] < size)
            period = views[s].size[d];
    for (int s = 0; s < count; s++) {
        if (!views[s].type) continue;
        within[s] = d == 0 && size == 1 ? eq_item_size(views[s].type) : eq_stride(&views[s], d);
        across[s] = views[s].size[d] == size ? period * within[s] : 0;
    }
    add_loop(n, period, within);
    add_loop(n, size / period, across);
}

void eq_nest(eq_draft *draft, const eq_view *views, int count, bool whole_rows) {
    nest n = {draft, 0, whole_rows};
    if (whole_rows) draft->size[n.loops++] = views->size[0];
    for (int d = whole_rows; d < EQ_DIMS; d++) add_dimension(&n, views, count, d);
    draft->largest_step[0] = draft->largest_step[1] = EQ_WHOLE;
    draft->cuts[0].dim = 1, draft->cuts[0].unit = 1;
    draft->cuts[1].unit = whole_rows ? 0 : EQ_LANES;
    for (int s = 0; s < count; s++) {
        eq_sweep *sweep = &draft->sweeps[s];
        const int64_t item = eq_item_size(views[s].type);
        sweep->data = views[s].data;
        sweep->type = views[s].type;
        sweep->row_dim = 1;
        if (whole_rows || !sweep->stride[0])
            sweep->row_bytes = whole_rows ? views[s].size[0] * item : item;
        else
            sweep->item_bytes = item;
    }
}
