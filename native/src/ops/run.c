#include "ops/run.h"

#include "core/pool.h"
#include "ops/signature.h"

eq_status eq_default_executor(int threads, eq_executor *executor, eq_error *error) {
    EQ_TRY(eq_resolve_threads(&threads, error));
    EQ_TRY(eq_active_backend(&executor->backend, error));
    executor->threads = threads;
    return EQ_OK;
}

static bool is_empty(const eq_op *op) {
    const int64_t written = op->kind == EQ_OP_DELTA_NET  ? eq_item_count(&op->out[1])
                            : op->kind == EQ_OP_SET_ROWS ? eq_item_count(&op->in[0])
                                                         : eq_item_count(&op->out[0]);
    return !written;
}

eq_status eq_execute(const eq_executor *executor, const eq_op *ops, size_t count, eq_ran_on *ran_on,
                     eq_error *error) {
    const eq_backend *backend = executor->backend;
    const eq_backend *cpu = backend->offload_operators ? backend->fallback : backend;
    for (size_t at = 0; at < count;) {
        if (cpu != backend)
            for (size_t done = backend->offload_operators(ops + at, count - at); done; done--)
                atomic_store_explicit(&ran_on[at++], backend->name, memory_order_relaxed);
        if (at == count) break;
        if (!is_empty(&ops[at])) EQ_TRY(eq_run_on_cpu(cpu, &ops[at], executor->threads, error));
        atomic_store_explicit(&ran_on[at++], cpu->name, memory_order_relaxed);
    }
    return EQ_OK;
}

eq_status eq_op_run(const eq_op *op, int threads, eq_error *error) {
    eq_executor executor;
    eq_ran_on ran_on;
    EQ_TRY(eq_op_check(op, error));
    EQ_TRY(eq_blame(op, -1, eq_check_indices(op, error), error));
    EQ_TRY(eq_default_executor(threads, &executor, error));
    return eq_execute(&executor, op, 1, &ran_on, error);
}
