/* Copies, transposing or not, and concat. */
#include "hexagon/host/plan.h"

static void swap_dimensions(eq_view views[2], int a, int b) {
    for (int s = 0; s < 2; s++) {
        const eq_view old = views[s];
        views[s].size[a] = old.size[b], views[s].stride[a] = old.stride[b];
        views[s].size[b] = old.size[a], views[s].stride[b] = old.stride[a];
    }
}

/* The dimension along which a view's items are adjacent, or -1. */
static int dense_dimension(const eq_view *v) {
    for (int d = 0; d < EQ_DIMS; d++)
        if (v->size[d] > 1 && v->stride[d] == eq_item_size(v->type)) return d;
    return -1;
}

static void make_transposing(eq_draft *draft) {
    eq_sweep *x = &draft->sweeps[1];
    draft->kernel = EQ_KERNEL_TRANSPOSE;
    draft->largest_step[0] = draft->largest_step[1] = 4 * EQ_LANES;
    draft->cuts[0].unit = EQ_LANES;
    draft->scratch = EQ_TRANSPOSE_SCRATCH;
    x->row_dim = 0, x->column_dim = 1;
    x->row_bytes = 0, x->item_bytes = eq_item_size(x->type);
}

/* DMA picks up or puts down the items of a row one by one. */
static void make_packed(eq_draft *draft, eq_sweep *sweep) {
    draft->largest_step[1] = 1;
    draft->greedy = sweep->packed = true;
    sweep->row_dim = 0;
    sweep->row_bytes = eq_item_size(sweep->type), sweep->item_bytes = 0;
}

/* Between views of one shape. */
static bool add_copy(eq_batch *batch, eq_view to, eq_view from) {
    eq_view views[] = {to, from};
    eq_draft draft = {.kernel = EQ_KERNEL_CONVERT, .sweeps[0].flags = EQ_STREAM_OUTPUT};
    const int along = dense_dimension(&to);
    if (along > 0) swap_dimensions(views, 0, along);
    const int across = dense_dimension(&views[1]);
    if (across > 0) swap_dimensions(views, 1, across);
    eq_nest(&draft, views, 2, false);
    if (along >= 0 && across > 0 && draft.sweeps[1].stride[1] == eq_item_size(from.type)) {
        make_transposing(&draft);
    } else {
        draft.scratch_per_item[0] = to.type == EQ_VIEW_F32 ? 0 : sizeof(float);
        for (int s = 0; s < 2; s++)
            if (draft.sweeps[s].stride[0] != eq_item_size(views[s].type))
                make_packed(&draft, &draft.sweeps[s]);
    }
    return eq_add_job(batch, &draft);
}

static eq_view dense_like(const eq_view *shape, uint32_t type, const void *data) {
    return eq_dense_view(type, data, shape->size[0], shape->size[1], shape->size[2],
                         shape->size[3]);
}

bool eq_plan_copy(eq_batch *batch, const eq_op *op) {
    const eq_view *to = op->out, *from = op->in;
    if (from->type == EQ_VIEW_F64 || !eq_touch_operands(batch, op, 1)) return false;
    if (!__builtin_memcmp(to->size, from->size, sizeof to->size))
        return add_copy(batch, *to, *from);
    if (eq_is_dense(to)) return add_copy(batch, dense_like(from, to->type, to->data), *from);
    if (eq_is_dense(from)) return add_copy(batch, *to, dense_like(to, from->type, from->data));
    const void *between =
        eq_batch_memory(batch, (size_t)(eq_item_count(to) * eq_item_size(to->type)), EQ_SCRATCH);
    return between && add_copy(batch, dense_like(from, to->type, between), *from) &&
           add_copy(batch, *to, dense_like(to, to->type, between));
}

bool eq_plan_concat(eq_batch *batch, const eq_op *op) {
    const uint32_t along = op->params.dimension;
    eq_view part = op->out[0];
    for (const eq_view *from = op->in; from < op->in + 2; from++) {
        if (!(part.size[along] = from->size[along])) continue;
        if (!eq_touch(batch, from, EQ_READ) || !add_copy(batch, part, *from)) return false;
        part.data = (char *)part.data + part.size[along] * part.stride[along];
    }
    return eq_touch(batch, op->out, EQ_WRITE);
}
