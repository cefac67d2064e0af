/* Cuts a matmul into kernel calls. Each output is summed by one call, in an order that the shapes
 * alone decide, so the thread count cannot change it. */
#include "core/matmul.h"

#include "core/error.h"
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
    const eq_kernels *kernels;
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
        job->kernels->quantize_activations(job->format, job->args.x + row * job->args.x_stride,
                                           job->steps, out, batch);
        if (row % 2 && job->kernels->pair_activations)
            job->kernels->pair_activations(job->format, out - 1, job->steps, batch);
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
        job->kernels->by_type[job->w->type].multiply(&product);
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

eq_status eq_matmul_with(const eq_kernels *kernels, const eq_tensor *w, const eq_matmul_args *args,
                         int threads, eq_error *error) {
    eq_activations on_stack[STACK_STEPS];
    matmul_job job = {.kernels = kernels, .w = w, .format = eq_format_of(w->type)};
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
