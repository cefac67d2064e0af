/* Cuts a matmul into kernel calls. Each output is summed by one call, in an order that the shapes
 * alone decide, so the thread count cannot change it. */
#include "core/error.h"
#include "core/path.h"
#include "core/pool.h"
#include "os/os.h"

enum {
    SLAB = 8 * EQ_BATCH, /* rows of activations quantized at a time: bounds the scratch memory */
    STACK_STEPS = 512,   /* scratch that is not worth an allocation */
    /* Below these amounts, handing work to another thread costs more than it saves. */
    STEPS_PER_THREAD = 256,
    COST_PER_THREAD = 1 << 19,
    COST_PER_TASK = 1 << 18,
    WIDENING_COST = 3, /* reading and widening a weight, in multiplications */
};

typedef struct {
    const eq_path *path;
    const eq_tensor *w;
    const eq_format *format;
    eq_matmul_args args;         /* of the slab */
    eq_activations *activations; /* [batch][step][row] */
    size_t steps, panels, panels_per_task, tasks_per_batch;
} matmul_job;

/* Neighbouring rows share cache lines, so a task takes several, in whole pairs. */
enum { QUANTIZE_ROWS = 4 };

static void quantize_task(void *context, size_t index, int worker) {
    const matmul_job *job = context;
    const size_t end = eq_min((index + 1) * QUANTIZE_ROWS, job->args.rows);
    (void)worker;
    for (size_t row = index * QUANTIZE_ROWS; row < end; row++) {
        const size_t first = row - row % EQ_BATCH, batch = eq_min(EQ_BATCH, job->args.rows - first);
        eq_activations *out = job->activations + first * job->steps + (row - first);
        job->path->quantize_activations(job->format, job->args.x + row * job->args.x_stride,
                                        job->steps, out, batch);
        if (row % 2 && job->path->pair_activations)
            job->path->pair_activations(job->format, out - 1, job->steps, batch);
    }
}

static void multiply_task(void *context, size_t index, int worker) {
    const matmul_job *job = context;
    const size_t first_row = index / job->tasks_per_batch * EQ_BATCH;
    const size_t start = index % job->tasks_per_batch * job->panels_per_task;
    (void)worker;
    for (size_t panel = start; panel < eq_min(start + job->panels_per_task, job->panels); panel++) {
        const eq_product product = {
            .panel = eq_panel_of(job->w, panel),
            .width = eq_min(EQ_PANEL, job->w->rows - panel * EQ_PANEL),
            .args = eq_slice(job->args, first_row, EQ_BATCH, panel * EQ_PANEL),
            .activations = job->activations + first_row * job->steps,
        };
        job->path->kernels[job->w->type].multiply(&product);
    }
}

static void multiply_slab(matmul_job *job, int threads) {
    const size_t rows = job->args.rows, batches = eq_ceil_div(rows, EQ_BATCH);
    if (job->steps)
        eq_parallel(eq_threads_for(threads, rows * job->steps, STEPS_PER_THREAD),
                    eq_ceil_div(rows, QUANTIZE_ROWS), quantize_task, job);

    const size_t weight_cost = (eq_min(rows, EQ_BATCH) + WIDENING_COST) * (job->steps ? 1 : 4);
    const size_t panel_cost = EQ_PANEL * (job->w->cols + 1) * weight_cost;
    job->panels_per_task = eq_ceil_div(COST_PER_TASK, panel_cost);
    job->tasks_per_batch = eq_ceil_div(job->panels, job->panels_per_task);
    eq_parallel(eq_threads_for(threads, batches * job->panels * panel_cost, COST_PER_THREAD),
                batches * job->tasks_per_batch, multiply_task, job);
}

eq_status eq_matmul_on(const eq_path *path, const eq_tensor *w, const eq_matmul_args *args,
                       int threads, eq_error *error) {
    if (!args->rows || !w->rows) return EQ_OK;
    if (path->offload && path->offload->matmul(w, args, threads)) return EQ_OK;
    eq_activations on_stack[STACK_STEPS];
    matmul_job job = {.path = path, .w = w, .format = eq_format_of(w->type)};
    job.steps = eq_is_float(job.format) ? 0 : w->cols / EQ_STEP;
    job.panels = eq_ceil_div(w->rows, EQ_PANEL);

    const size_t scratch = eq_min(args->rows, SLAB) * job.steps * sizeof *on_stack;
    job.activations = scratch <= sizeof on_stack ? on_stack : eq_os_allocate(scratch);
    if (!job.activations)
        return eq_fail(error, EQ_ERROR_MEMORY, "no memory for %zu bytes of activations", scratch);
    for (size_t row = 0; row < args->rows; row += SLAB) {
        job.args = eq_slice(*args, row, SLAB, 0);
        multiply_slab(&job, threads);
    }
    if (job.activations != on_stack) eq_os_free(job.activations);
    return EQ_OK;
}

/* The addresses that a matrix spans. */
typedef struct {
    uintptr_t start, end;
} span;

static eq_status check_matrix(const char *name, const float *values, size_t rows, size_t cols,
                              size_t stride, span *covered, eq_error *error) {
    *covered = (span){0, 0};
    if (!rows || !cols) return EQ_OK;
    EQ_TRY(eq_check_pointer(name, values, 1, sizeof(float), error));
    size_t last_row;
    if (__builtin_mul_overflow(rows - 1, stride, &last_row) || last_row > SIZE_MAX / 16)
        return eq_fail(error, EQ_ERROR_ARGUMENT, "%s is too large: %zu rows with a stride of %zu",
                       name, rows, stride);
    *covered = (span){(uintptr_t)values, (uintptr_t)values + (last_row + cols) * sizeof(float)};
    return EQ_OK;
}

static bool overlap(span a, span b) {
    return a.start < b.end && b.start < a.end;
}

static eq_status check_args(const eq_tensor *w, const eq_matmul_args *a, eq_error *error) {
    span x, y, addend;
    if (a->cols != w->cols)
        return eq_fail(error, EQ_ERROR_SHAPE, "x has %zu columns, but the weights are %zu x %zu",
                       a->cols, w->rows, w->cols);
    if (a->rows > 1 && a->x_stride < w->cols)
        return eq_fail(error, EQ_ERROR_ARGUMENT, "x_stride is %zu, but a row has %zu floats",
                       a->x_stride, w->cols);
    if (a->rows > 1 && a->y_stride < w->rows)
        return eq_fail(error, EQ_ERROR_ARGUMENT, "y_stride is %zu, but a row has %zu floats",
                       a->y_stride, w->rows);
    EQ_TRY(check_matrix("x", a->x, a->rows, w->cols, a->x_stride, &x, error));
    EQ_TRY(check_matrix("y", a->y, a->rows, w->rows, a->y_stride, &y, error));
    if (overlap(x, y)) return eq_fail(error, EQ_ERROR_ARGUMENT, "x overlaps y");
    if (!a->addend) return EQ_OK;
    EQ_TRY(check_matrix("addend", a->addend, a->rows, w->rows, a->addend_stride, &addend, error));
    if (overlap(addend, y) && (addend.start != y.start || addend.end != y.end))
        return eq_fail(error, EQ_ERROR_ARGUMENT, "addend overlaps y without being y");
    return EQ_OK;
}

eq_status eq_matmul(const eq_tensor *w, const eq_matmul_args *args, int threads, eq_error *error) {
    const eq_path *path;
    EQ_TRY(eq_check_pointer("w", w, 1, 1, error));
    EQ_TRY(eq_check_pointer("args", args, 1, 1, error));
    EQ_TRY(check_args(w, args, error));
    EQ_TRY(eq_resolve_threads(&threads, error));
    EQ_TRY(eq_active_path(&path, error));
    return eq_matmul_on(path, w, args, threads, error);
}
