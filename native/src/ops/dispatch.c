/* Picks an operator's CPU kernel. */
#include "core/pool.h"
#include "ops/reference.h"
#include "ops/run.h"

static size_t float_stride(const eq_view *v) {
    return v->type && v->size[1] > 1 ? (size_t)v->stride[1] / sizeof(float) : 0;
}

static eq_status matmul(const eq_path *path, const eq_op *op, int threads, eq_error *error) {
    const eq_view *x = &op->in[0], *addend = &op->in[2];
    const eq_matmul_args args = {
        .rows = (size_t)x->size[1],
        .cols = (size_t)x->size[0],
        .x = x->data,
        .x_stride = float_stride(x),
        .y = op->out->data,
        .y_stride = float_stride(op->out),
        .addend = addend->type ? addend->data : NULL,
        .addend_stride = float_stride(addend),
    };
    return eq_matmul_on(path, op->in[1].weights, &args, threads, error);
}

static void reference_task(void *context, size_t unit, int worker) {
    (void)worker;
    eq_reference_unit(context, (int64_t)unit);
}

eq_status eq_run_on_cpu(const eq_path *path, const eq_op *op, int threads, eq_error *error) {
    enum { ITEMS_PER_THREAD = 256 };
    if (op->kind == EQ_OP_MATMUL) return matmul(path, op, threads, error);
    eq_parallel(eq_threads_for(threads, (size_t)eq_item_count(op->out), ITEMS_PER_THREAD),
                (size_t)eq_reference_units(op), reference_task, (void *)op);
    return EQ_OK;
}
