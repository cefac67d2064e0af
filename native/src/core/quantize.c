#include <stdatomic.h>

#include "core/error.h"
#include "core/fit.h"
#include "core/half.h"
#include "core/pool.h"
#include "core/shape.h"

enum { WEIGHTS_PER_TASK = 16 * EQ_MAX_BLOCK };

/* Rows hold whole blocks, so the matrix is treated as one long row. */
typedef struct {
    const eq_format *format;
    const float *values;
    size_t count;
    uint8_t *blocks;
    atomic_size_t first_refused; /* where the first block that cannot be stored starts */
} quantize_job;

EQ_INLINE bool quantize_block(const eq_format *f, const float *values, uint8_t *bytes) {
    if (f->type == EQ_F32) {
        eq_write_le32(bytes, eq_float_bits(*values));
    } else if (eq_is_float(f)) {
        eq_write_le16(bytes,
                      f->type == EQ_F16 ? eq_float_to_half(*values) : eq_float_to_bfloat(*values));
    } else {
        eq_block block;
        if (!eq_fit_block(f, values, &block)) return false;
        eq_write_block(f, &block, bytes);
    }
    return true;
}

EQ_INLINE void quantize_run(const eq_format *f, quantize_job *job, size_t start) {
    const size_t end = eq_min(start + WEIGHTS_PER_TASK, job->count);
    const float *values = job->values;
    uint8_t *bytes = job->blocks + eq_row_bytes(f, start);
    for (size_t i = start; i < end; i += f->block, bytes += f->bytes) {
        if (quantize_block(f, values + i, bytes)) continue;
        size_t known = atomic_load(&job->first_refused);
        while (i < known && !atomic_compare_exchange_weak(&job->first_refused, &known, i)) continue;
        return;
    }
}

static void quantize_task(void *context, size_t index, int worker) {
    quantize_job *job = context;
    const size_t start = index * WEIGHTS_PER_TASK;
    (void)worker;
    if (start > atomic_load(&job->first_refused)) return;
#define QUANTIZE(NAME)                                                                             \
    if (job->format->type == EQ_##NAME) quantize_run(&eq_format_##NAME, job, start);
    EQ_EACH_FORMAT(QUANTIZE)
}

static eq_status name_culprit(const eq_format *f, const float *values, size_t start, size_t cols,
                              eq_error *error) {
    size_t worst = start;
    for (size_t i = start; i < start + f->block; i++)
        if ((eq_float_bits(values[i]) & EQ_FLOAT_ABS_MASK) >
            (eq_float_bits(values[worst]) & EQ_FLOAT_ABS_MASK))
            worst = i;
    return eq_fail(error, EQ_ERROR_VALUE, "%s cannot hold the value %g at row %zu, column %zu",
                   f->name, (double)values[worst], worst / cols, worst % cols);
}

eq_status eq_quantize(eq_type type, const float *values, size_t rows, size_t cols, void *blocks,
                      size_t size, int threads, eq_error *error) {
    EQ_TRY(eq_check_blocks(type, blocks, size, rows, cols, error));
    EQ_TRY(eq_check_pointer("values", values, rows * cols, sizeof(float), error));
    EQ_TRY(eq_resolve_threads(&threads, error));
    quantize_job job = {eq_format_of(type), values, rows * cols, blocks, SIZE_MAX};
    eq_parallel(eq_threads_for(threads, job.count, WEIGHTS_PER_TASK),
                eq_ceil_div(job.count, WEIGHTS_PER_TASK), quantize_task, &job);
    const size_t refused = atomic_load(&job.first_refused);
    return refused == SIZE_MAX ? EQ_OK : name_culprit(job.format, values, refused, cols, error);
}
