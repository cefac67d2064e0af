#include "core/error.h"
#include "core/pool.h"
#include "tools/sample.h"
#include "tools/tools.h"

/* The fastest of the calls that fit a quarter of a second. */
static eq_status time_matmul(const eq_tensor *w, const eq_matmul_args *args, int threads,
                             uint64_t *best, eq_error *error) {
    const uint64_t deadline = eq_os_nanoseconds() + 250000000;
    *best = UINT64_MAX;
    for (uint64_t start = eq_os_nanoseconds(), end; *best == UINT64_MAX || start < deadline;
         start = end) {
        EQ_TRY(eq_matmul(w, args, threads, error));
        end = eq_os_nanoseconds();
        if (end - start < *best) *best = end > start ? end - start : 1;
    }
    return EQ_OK;
}

static eq_status bench_batch(const eq_tensor *w, size_t batch, size_t size, int threads,
                             eq_error *error) {
    float *x = eq_os_allocate(batch * (w->cols + w->rows) * sizeof(float));
    if (!x) return eq_fail(error, EQ_ERROR_MEMORY, "no memory for %zu rows of activations", batch);
    uint32_t seed = 2;
    uint64_t time;
    eq_sample_floats(&seed, x, batch * w->cols);
    const eq_matmul_args args = {batch, w->cols, x, w->cols, x + batch * w->cols, w->rows, NULL, 0};
    const eq_status status = time_matmul(w, &args, threads, &time, error);
    eq_os_free(x);
    if (status == EQ_OK)
        eq_print(EQ_STDOUT, "%-6s %6zu %12.1f %9.1f %8.1f\n", eq_type_name(w->type), batch,
                 (double)time / 1000,
                 2.0 * (double)batch * (double)(w->rows * w->cols) / (double)time,
                 (double)size / (double)time);
    return status;
}

static eq_status bench_type(eq_type type, const eq_options *o, int threads, eq_error *error) {
    size_t size;
    EQ_TRY(eq_gguf_size(type, o->rows, o->cols, &size, error));
    uint8_t *blocks = eq_os_allocate(size);
    if (!blocks) return eq_fail(error, EQ_ERROR_MEMORY, "no memory for %zu bytes of weights", size);
    uint32_t seed = 1;
    eq_tensor *w;
    eq_sample_blocks(&seed, eq_format_of(type), -1, blocks, size);
    eq_status status = eq_tensor_create(type, blocks, size, o->rows, o->cols, threads, &w, error);
    eq_os_free(blocks);
    if (status == EQ_OK) status = bench_batch(w, o->batch ? o->batch : 1, size, threads, error);
    if (status == EQ_OK && !o->batch) status = bench_batch(w, 128, size, threads, error);
    eq_tensor_free(w);
    return status;
}

int eq_bench(const eq_backend *backend, const eq_options *options) {
    int threads = (int)options->threads;
    eq_resolve_threads(&threads, NULL);
    eq_print(EQ_STDOUT, "path: %s\nthreads: %d\nweights: %zu x %zu\n\n%-6s %6s %12s %9s %8s\n",
             backend->name, threads, options->rows, options->cols, "format", "batch",
             "microseconds", "GOP/s", "GB/s");
    for (size_t i = 0; i < EQ_COUNT(eq_all_types); i++) {
        const eq_type type = eq_all_types[i];
        const bool all = options->type == EQ_TYPE_LIMIT;
        eq_error error;
        if (!all && type != options->type) continue;
        const eq_status status = bench_type(type, options, threads, &error);
        if (status == EQ_OK) continue;
        eq_print(EQ_STDERR, "edgequant: %s\n", error.message);
        if (status != EQ_ERROR_SHAPE) return EQ_EXIT_FAILED;
        if (!all) return EQ_EXIT_USAGE;
    }
    return EQ_EXIT_OK;
}
