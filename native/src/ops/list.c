#include "ops/run.h"
#include "ops/signature.h"
#include "os/os.h"

struct eq_list {
    size_t count, indexed_count;
    atomic_bool running;
    eq_ran_on *ran_on;
    /* The operators whose indices need checking: where they are, and were before fusion. */
    struct indexed {
        size_t now, given;
    } *indexed;
    eq_op ops[];
};

static bool has_indices(const eq_op *op) {
    for (int i = 0; i < EQ_INPUTS; i++)
        if (op->in[i].type == EQ_VIEW_I32 || op->in[i].type == EQ_VIEW_I64) return true;
    return false;
}

eq_status eq_list_create(const eq_op *ops, size_t count, eq_list **result, eq_error *error) {
    const size_t entry = sizeof(eq_op) + sizeof(eq_ran_on) + sizeof(struct indexed);
    EQ_TRY(eq_check_pointer("list", result, 1, 1, error));
    *result = NULL;
    EQ_TRY(eq_check_pointer("ops", ops, count, 1, error));
    if (count > SIZE_MAX / 2 / entry)
        return eq_fail(error, EQ_ERROR_ARGUMENT, "%zu operators are too many", count);
    for (size_t i = 0; i < count; i++)
        EQ_TRY(eq_blame(&ops[i], (int64_t)i, eq_check_op(&ops[i], error), error));

    eq_list *list = eq_os_allocate(sizeof *list + count * entry);
    if (!list) return eq_fail(error, EQ_ERROR_MEMORY, "no memory for %zu operators", count);
    list->count = list->indexed_count = 0;
    atomic_init(&list->running, false);
    list->ran_on = (eq_ran_on *)(list->ops + count);
    list->indexed = (struct indexed *)(list->ran_on + count);
    for (size_t i = 0; i < count; i++) {
        if (list->count && eq_fuse(&list->ops[list->count - 1], &ops[i])) continue;
        if (has_indices(&ops[i]))
            list->indexed[list->indexed_count++] = (struct indexed){list->count, i};
        atomic_init(&list->ran_on[list->count], NULL);
        list->ops[list->count++] = ops[i];
    }
    *result = list;
    return EQ_OK;
}

void eq_list_free(eq_list *list) {
    eq_os_free(list);
}

static eq_status check_and_execute(const eq_executor *executor, eq_list *list, eq_error *error) {
    for (size_t i = 0; i < list->indexed_count; i++) {
        const eq_op *op = &list->ops[list->indexed[i].now];
        EQ_TRY(eq_blame(op, (int64_t)list->indexed[i].given, eq_check_indices(op, error), error));
    }
    return eq_execute(executor, list->ops, list->count, list->ran_on, error);
}

eq_status eq_list_run_on(const eq_executor *executor, eq_list *list, eq_error *error) {
    /* Two runs would overwrite each other's intermediate results. */
    if (atomic_exchange_explicit(&list->running, true, memory_order_acquire))
        return eq_fail(error, EQ_ERROR_ARGUMENT, "the list is running on another thread");
    const eq_status status = check_and_execute(executor, list, error);
    atomic_store_explicit(&list->running, false, memory_order_release);
    return status;
}

eq_status eq_list_run(eq_list *list, int threads, eq_error *error) {
    eq_executor executor;
    EQ_TRY(eq_check_pointer("list", list, 1, 1, error));
    EQ_TRY(eq_default_executor(threads, &executor, error));
    return eq_list_run_on(&executor, list, error);
}

const eq_op *eq_list_op(const eq_list *list, size_t index) {
    return list && index < list->count ? &list->ops[index] : NULL;
}

const char *eq_list_ran_on(const eq_list *list, size_t index) {
    return eq_list_op(list, index) ? atomic_load(&list->ran_on[index]) : NULL;
}
