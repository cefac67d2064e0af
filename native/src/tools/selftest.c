#include "core/error.h"
#include "tools/checks.h"
#include "tools/op_cases.h"
#include "tools/tools.h"

static eq_status check_format(const eq_backend *backend, const eq_format *f, bool full,
                              eq_error *error) {
    EQ_TRY(eq_check_known_answers(backend, f, error));
    if (backend == &eq_backend_reference) EQ_TRY(eq_check_quantizer(f, error));
    return eq_check_against_reference(backend, f, full, error);
}

/* A right answer from the CPU says nothing about an accelerator. Only looking up rows of weights is
 * meant to stay on the CPU. */
static eq_status check_case(const eq_executor *executor, const eq_op_case *c, eq_error *error) {
    const char *ran_on;
    EQ_TRY(eq_check_op_case(executor, c, &ran_on, error));
    if (ran_on == executor->backend->name || c->in[0].type == EQ_VIEW_WEIGHTS) return EQ_OK;
    return eq_fail(error, EQ_ERROR_PATH, "it ran on %s", ran_on);
}

static bool check_operators(const eq_backend *backend) {
    const eq_executor executor = {backend, 3};
    bool passed = true;
    for (size_t i = 0; eq_op_case_at(i); i++) {
        const eq_op_case *c = eq_op_case_at(i);
        eq_error error;
        if (check_case(&executor, c, &error) == EQ_OK) continue;
        eq_print(EQ_STDOUT, "%s: FAILED: %s: %s\n", backend->name, c->name, error.message);
        passed = false;
    }
    return passed;
}

static bool check_backend(const eq_backend *backend, bool full) {
    bool passed = check_operators(backend);
    for (size_t i = 0; i < EQ_COUNT(eq_all_types); i++) {
        const eq_format *f = eq_format_of(eq_all_types[i]);
        eq_error error;
        if (check_format(backend, f, full, &error) == EQ_OK) continue;
        eq_print(EQ_STDOUT, "%s: FAILED: %s: %s\n", backend->name, f->name, error.message);
        passed = false;
    }
    return passed;
}

int eq_selftest(const eq_backend *active, const eq_options *options) {
    int code = EQ_EXIT_OK;
    (void)active;
    for (size_t i = 0; eq_backends[i]; i++) {
        const eq_backend *backend = eq_backends[i];
        if (!eq_backend_runs_here(backend)) continue;
        if (check_backend(backend, options->full))
            eq_print(EQ_STDOUT, "%s: ok\n", backend->name);
        else
            code = EQ_EXIT_FAILED;
    }
    return code;
}
