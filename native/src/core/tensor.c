#include "core/tensor.h"

#include "core/error.h"
#include "core/pack.h"
#include "core/pool.h"
#include "core/shape.h"

enum { WEIGHTS_PER_THREAD = 1 << 15 };

static int threads_for(int threads, size_t rows, size_t cols) {
    return eq_threads_for(threads, rows * cols, WEIGHTS_PER_THREAD);
}

static size_t filled_panels(const eq_tensor *w) {
    return w->cols ? eq_ceil_div(w->rows, EQ_PANEL) : 0;
}

/* What a panel of `cols` columns takes in each of the two arrays. */
static size_t data_bytes(const eq_format *f, size_t cols) {
    if (eq_is_float(f)) return cols * EQ_PANEL * f->bytes;
    return cols / EQ_STEP * eq_step_words(f) * sizeof(uint32_t);
}

static size_t header_bytes(const eq_format *f, size_t cols) {
    return eq_is_float(f) ? 0 : cols / f->block * eq_header_bytes(f);
}

typedef struct {
    eq_tensor *w;
    const uint8_t *blocks;
} pack_job;

static void pack_task(void *context, size_t panel, int worker) {
    const pack_job *job = context;
    (void)worker;
    eq_pack_panel(job->w, panel, job->blocks);
}

eq_tensor eq_tensor_layout(eq_type type, size_t rows, size_t cols) {
    const eq_format *f = eq_format_of(type);
    eq_tensor layout = {.type = type, .rows = rows, .cols = cols};
    layout.data_stride = data_bytes(f, cols);
    layout.header_stride = header_bytes(f, cols);
    layout.memory = filled_panels(&layout) * (layout.data_stride + layout.header_stride);
    return layout;
}

eq_tensor *eq_tensor_fill(void *memory, const eq_tensor *layout, const void *blocks, int threads) {
    const size_t panels = filled_panels(layout);
    eq_tensor *w = memory;
    *w = *layout;
    w->data = (uint8_t *)w + EQ_TENSOR_RECORD;
    w->headers = w->data + panels * w->data_stride;
    eq_parallel(threads_for(threads, w->rows, w->cols), panels, pack_task, &(pack_job){w, blocks});
    return w;
}

eq_type eq_tensor_type(const eq_tensor *tensor) {
    return tensor ? tensor->type : EQ_TYPE_LIMIT;
}

size_t eq_tensor_rows(const eq_tensor *tensor) {
    return tensor ? tensor->rows : 0;
}

size_t eq_tensor_cols(const eq_tensor *tensor) {
    return tensor ? tensor->cols : 0;
}

size_t eq_tensor_memory(const eq_tensor *tensor) {
    return tensor ? tensor->memory : 0;
}

typedef struct {
    const eq_tensor *w;
    uint8_t *blocks;
} unpack_job;

static void unpack_task(void *context, size_t panel, int worker) {
    const unpack_job *job = context;
    (void)worker;
    eq_unpack_panel(job->w, panel, job->blocks);
}

eq_status eq_tensor_blocks(const eq_tensor *w, void *blocks, size_t size, int threads,
                           eq_error *error) {
    EQ_TRY(eq_check_pointer("tensor", w, 1, 1, error));
    EQ_TRY(eq_check_blocks(w->type, blocks, size, w->rows, w->cols, error));
    EQ_TRY(eq_resolve_threads(&threads, error));
    eq_parallel(threads_for(threads, w->rows, w->cols), filled_panels(w), unpack_task,
                &(unpack_job){w, blocks});
    return EQ_OK;
}

typedef struct {
    const eq_kernels *kernels;
    const eq_tensor *w;
    size_t first_row, rows;
    float *values;
} dequantize_job;

/* The same rows from column `first` on, which starts a block. */
static eq_tensor some_columns(const eq_tensor *w, size_t first, size_t most) {
    const eq_format *f = eq_format_of(w->type);
    eq_tensor view = *w;
    view.cols = eq_min(most, w->cols - first);
    view.data += data_bytes(f, first);
    view.headers += header_bytes(f, first);
    return view;
}

/* Rows share cache lines, so they take turns on a stretch that fits the first-level cache. */
static void dequantize_task(void *context, size_t index, int worker) {
    enum { STRETCH = 2 * EQ_MAX_BLOCK };
    const dequantize_job *job = context;
    const size_t cols = job->w->cols, end = eq_min((index + 1) * EQ_PANEL, job->rows);
    (void)worker;
    for (size_t col = 0; col < cols; col += STRETCH) {
        const eq_tensor stretch = some_columns(job->w, col, STRETCH);
        for (size_t row = index * EQ_PANEL; row < end; row++)
            eq_dequantize_row(job->kernels, &stretch, job->first_row + row,
                              job->values + row * cols + col);
    }
}

void eq_dequantize_with(const eq_kernels *kernels, const eq_tensor *w, size_t first_row,
                        size_t rows, float *values, int threads) {
    if (w->cols)
        eq_parallel(threads_for(threads, rows, w->cols), eq_ceil_div(rows, EQ_PANEL),
                    dequantize_task, &(dequantize_job){kernels, w, first_row, rows, values});
}
