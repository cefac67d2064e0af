/* Matmul is two jobs: one quantizes the activations, and one streams the weights past them. */
#include "core/activations.h"
#include "hexagon/host/plan.h"

enum { BATCH_ROWS = 64, FEW_ROWS = 16, STEP_BYTES = sizeof(eq_activations) };

static bool add_quantizing(eq_batch *batch, const eq_op *op, void *activations) {
    const eq_view *x = &op->in[0];
    const int64_t steps = x->size[0] / EQ_STEP;
    return eq_add_job(
        batch,
        &(eq_draft){
            .kernel = EQ_KERNEL_QUANTIZE,
            .variant = op->in[1].weights->type,
            .size = {steps, x->size[1]},
            .largest_step = {EQ_WHOLE, FEW_ROWS},
            .cuts = {{1, 1}, {0, 1}},
            .sweeps = {{activations, EQ_VIEW_I32, EQ_STREAM_OUTPUT, .row_dim = 1,
                        .stride = {STEP_BYTES, steps * STEP_BYTES}, .item_bytes = STEP_BYTES},
                       {x->data, EQ_VIEW_F32, EQ_IN, .row_dim = 1,
                        .stride = {EQ_VECTOR, eq_stride(x, 1)}, .item_bytes = EQ_VECTOR}},
        });
}

static eq_sweep outputs(const eq_view *v, uint8_t flags) {
    return (eq_sweep){v->data,
                      v->type,
                      flags,
                      .column_dim = 1,
                      .row_dim = 2,
                      .stride = {0, sizeof(float), eq_stride(v, 1)},
                      .item_bytes = sizeof(float)};
}

static eq_sweep panels(const void *data, size_t panel_bytes, int64_t blocks) {
    const int64_t block_bytes = (int64_t)panel_bytes / blocks;
    return (eq_sweep){data, EQ_VIEW_I32, .stride = {block_bytes, (int64_t)panel_bytes / EQ_PANEL},
                      .item_bytes = block_bytes, .rows = 1};
}

bool eq_plan_matmul(eq_batch *batch, const eq_op *op) {
    const eq_tensor *w = op->in[1].weights;
    const eq_format *f = eq_format_of(w->type);
    if (eq_is_float(f)) return false;
    const int64_t rows = op->out->size[1], blocks = (int64_t)(w->cols / f->block);
    const int64_t block_bytes = f->block / EQ_STEP * STEP_BYTES;
    const eq_view weights = eq_dense_view(EQ_VIEW_I32, w->data, (int64_t)w->memory / 4, 1, 1, 1);
    if (!eq_touch(batch, &weights, EQ_READ) || !eq_touch(batch, &op->in[2], EQ_READ) ||
        !eq_touch_operands(batch, op, 1))
        return false;
    void *activations = eq_batch_memory(batch, (size_t)(rows * blocks * block_bytes), EQ_SCRATCH);
    const eq_draft draft = {
        .kernel = EQ_KERNEL_MATMUL,
        .variant = w->type,
        .serial = true,
        .greedy = true,
        .size = {blocks, (int64_t)w->rows, rows},
        .largest_step = {EQ_WHOLE, EQ_PANEL, BATCH_ROWS},
        /* Whole rows of activations stay put while the panels go by, so blocks are cut late. */
        .cuts = {{2, FEW_ROWS}, {0, 1}, {2, 1}},
        .sweeps = {outputs(op->out, EQ_OUT),
                   {activations, EQ_VIEW_I32, .row_dim = 2,
                    .stride = {block_bytes, 0, blocks * block_bytes}, .item_bytes = block_bytes},
                   panels(w->data, w->data_stride, blocks),
                   panels(w->headers, w->header_stride, blocks),
                   outputs(&op->in[2], EQ_IN)},
    };
    return activations && add_quantizing(batch, op, activations) && eq_add_job(batch, &draft);
}
