/* Runs checked operators on the CPU, and hands an accelerator those that it takes. */
#ifndef EQ_OPS_RUN_H
#define EQ_OPS_RUN_H

#include <stdatomic.h>

#include "backend/backend.h"
#include "ops/view.h"

typedef struct {
    const eq_backend *backend;
    int threads; /* 1 or more */
} eq_executor;

/* For the back end in use, and a public `threads` argument. */
eq_status eq_default_executor(int threads, eq_executor *executor, eq_error *error);

typedef _Atomic(const char *) eq_ran_on;

/* `ran_on` has an entry for each operator, which gets the name of what ran it. */
eq_status eq_execute(const eq_executor *executor, const eq_op *ops, size_t count, eq_ran_on *ran_on,
                     eq_error *error);
eq_status eq_run_on_cpu(const eq_backend *backend, const eq_op *op, int threads, eq_error *error);
eq_status eq_list_run_on(const eq_executor *executor, eq_list *list, eq_error *error);

/* Makes `first` also do the work of `second`, if it can. Both have passed their checks. */
bool eq_fuse(eq_op *first, const eq_op *second);

#endif
