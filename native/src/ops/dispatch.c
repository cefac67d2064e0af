#include "ops/dispatch.h"

#include "core/pool.h"
#include "ops/reference.h"
#include "ops/run.h"

/* Below these costs, handing work to another thread loses more than it saves. */
enum { COST_PER_THREAD = 1 << 15, COST_PER_TASK = 1 << 14, TASKS_PER_THREAD = 16 };

static size_t total_cost(int64_t units, int64_t cost) {
    size_t total;
    return __builtin_mul_overflow(units, cost, &total) ? SIZE_MAX : total;
}

int eq_workers(const eq_call *call, int64_t units, int64_t cost) {
    const int threads = (int)eq_min((size_t)call->threads, (size_t)units);
    return eq_threads_for(threads, total_cost(units, cost), COST_PER_THREAD);
}

typedef struct {
    eq_range *range;
    const void *context;
    int64_t units, tasks;
} ranges;

static void range_task(void *context, size_t index, int worker) {
    const ranges *job = context;
    const int64_t task = (int64_t)index;
    job->range(job->context, job->units * task / job->tasks, job->units * (task + 1) / job->tasks,
               worker);
}

eq_status eq_for_ranges(const eq_call *call, int64_t units, int64_t cost, eq_range *range,
                        const void *context) {
    const int workers = eq_workers(call, units, cost);
    if (workers < 2) {
        range(context, 0, units, 0);
        return EQ_OK;
    }
    const size_t each =
        eq_min(total_cost(units, cost) / COST_PER_TASK / (size_t)workers, TASKS_PER_THREAD);
    const size_t tasks = eq_min(each * (size_t)workers, (size_t)units);
    eq_parallel(workers, tasks, range_task, &(ranges){range, context, units, (int64_t)tasks});
    return EQ_OK;
}

static void reference_range(const void *op, int64_t first, int64_t end, int worker) {
    (void)worker;
    for (int64_t unit = first; unit < end; unit++) eq_reference_unit(op, unit);
}

eq_status eq_run_reference(const eq_call *call) {
    enum { COST_PER_ITEM = 128 };
    const int64_t units = eq_reference_units(call->op);
    const int64_t cost = (eq_item_count(call->op->out) / units + 1) * COST_PER_ITEM;
    return eq_for_ranges(call, units, cost, reference_range, call->op);
}

static size_t float_stride(const eq_view *v) {
    return v->type && v->size[1] > 1 ? (size_t)v->stride[1] / sizeof(float) : 0;
}

static eq_status matmul(const eq_call *call) {
    const eq_view *x = &call->op->in[0], *addend = &call->op->in[2], *y = call->op->out;
    const eq_matmul_args args = {
        .rows = (size_t)x->size[1],
        .cols = (size_t)x->size[0],
        .x = x->data,
        .x_stride = float_stride(x),
        .y = y->data,
        .y_stride = float_stride(y),
        .addend = addend->type ? addend->data : NULL,
        .addend_stride = float_stride(addend),
    };
    return eq_matmul_on(call->backend, call->op->in[1].weights, &args, call->threads, call->error);
}

eq_status eq_run_on_cpu(const eq_backend *backend, const eq_op *op, int threads, eq_error *error) {
    const eq_call call = {op, backend, threads, error};
    if (op->kind == EQ_OP_MATMUL) return matmul(&call);
    return backend->run_operator(&call);
}
