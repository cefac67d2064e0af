#include "core/error.h"
#include "ops/cases.h"
#include "tools/checks.h"
#include "tools/tools.h"

static eq_status check_format(const eq_path *path, const eq_format *f, bool full, eq_error *error) {
    EQ_TRY(eq_check_known_answers(path, f, error));
    if (path == &eq_path_reference) EQ_TRY(eq_check_quantizer(f, error));
    return eq_check_against_reference(path, f, full, error);
}

/* A right answer from the CPU says nothing about an accelerator. Only looking up rows of weights is
 * meant to stay on the CPU. */
static eq_status check_case(const eq_executor *executor, const eq_op_case *c, eq_error *error) {
    const char *ran_on;
    EQ_TRY(eq_check_op_case(executor, c, &ran_on, error));
    if (!executor->accelerator || ran_on == executor->accelerator->name ||
        c->in[0].type == EQ_VIEW_WEIGHTS)
        return EQ_OK;
    return eq_fail(error, EQ_ERROR_PATH, "it ran on %s", ran_on);
}

static bool check_operators(const eq_path *path) {
    const eq_executor executor = {path, eq_accelerator_for(path), 3};
    bool passed = true;
    for (size_t i = 0; eq_op_case_at(i); i++) {
        const eq_op_case *c = eq_op_case_at(i);
        eq_error error;
        if (check_case(&executor, c, &error) == EQ_OK) continue;
        eq_print(EQ_STDOUT, "%s: FAILED: %s: %s\n", path->name, c->name, error.message);
        passed = false;
    }
    return passed;
}

static bool check_path(const eq_path *path, bool full) {
    bool passed = check_operators(path);
    for (size_t i = 0; i < EQ_COUNT(eq_all_types); i++) {
        const eq_format *f = eq_format_of(eq_all_types[i]);
        eq_error error;
        if (check_format(path, f, full, &error) == EQ_OK) continue;
        eq_print(EQ_STDOUT, "%s: FAILED: %s: %s\n", path->name, f->name, error.message);
        passed = false;
    }
    return passed;
}

int eq_selftest(const eq_path *active, const eq_options *options) {
    int code = EQ_EXIT_OK;
    (void)active;
    for (size_t i = 0; eq_built_path(i); i++) {
        const eq_path *path = eq_built_path(i);
        if (!eq_path_runs_here(path)) continue;
        if (check_path(path, options->full))
            eq_print(EQ_STDOUT, "%s: ok\n", path->name);
        else
            code = EQ_EXIT_FAILED;
    }
    return code;
}
