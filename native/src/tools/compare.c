#include <string.h>

#include "core/error.h"
#include "core/shape.h"
#include "os/os.h"
#include "tools/checks.h"
#include "tools/sample.h"

typedef enum {
    RANDOM,
    EXTREME_CODES, /* the largest products, which would overflow a sum that is too narrow */
    EDGE_VALUES,   /* a row each of zeros, huge values, tiny values, NaN and infinity */
} data_kind;

typedef struct {
    size_t batch, rows, cols; /* cols is rounded up to whole blocks */
    data_kind kind;
    bool addend;
} trial;

static const trial quick_trials[] = {
    {1, 33, 95, RANDOM, true},        {11, 35, 63, RANDOM, true},
    {1, 4, 32, EXTREME_CODES, false}, {2, 4, 32, EXTREME_CODES, false},
    {6, 3, 33, EDGE_VALUES, false},
};

static const trial full_trials[] = {
    {1, 257, 2049, RANDOM, false},   {2, 64, 513, RANDOM, true},
    {3, 1, 1025, RANDOM, false},     {4, 17, 512, RANDOM, false},
    {7, 31, 300, RANDOM, true},      {65, 97, 257, RANDOM, true},
    {515, 9, 32, RANDOM, false},     {9, 40, 512, EXTREME_CODES, true},
    {6, 40, 512, EDGE_VALUES, true},
};

/* Rows of x and y are this much longer than needed, which must stay untouched. */
enum { SLACK = 3 };

typedef struct {
    uint8_t *blocks, *restored;
    float *x, *addend, *expected, *actual, *row, *reference_row;
} buffers;

static void fill_weights(const eq_format *f, trial t, uint32_t *seed, uint8_t *blocks) {
    static const int extremes[] = {0xFF, 0x00, 0x80, 0x7F};
    const size_t size = eq_row_bytes(f, t.cols);
    for (size_t row = 0; row < t.rows; row++)
        eq_sample_blocks(seed, f, t.kind == EXTREME_CODES ? extremes[row % 4] : -1,
                         blocks + row * size, size);
}

static void fill_activations(trial t, uint32_t *seed, float *x) {
    static const float factors[] = {0, 1e30f, 1e-25f};
    for (size_t row = 0; row < t.batch; row++, x += t.cols + SLACK) {
        eq_sample_floats(seed, x, t.cols + SLACK);
        for (size_t col = 0; col < t.cols && t.kind != RANDOM; col++) {
            if (t.kind == EXTREME_CODES)
                x[col] = row % 2 ? -1 : 1;
            else if (row < EQ_COUNT(factors))
                x[col] *= factors[row];
        }
        if (t.kind == EDGE_VALUES && row == 3) x[t.cols - 1] = __builtin_nanf("");
        if (t.kind == EDGE_VALUES && row == 4) x[1] = -__builtin_inff();
    }
}

static eq_status compare_rows(const eq_backend *backend, const eq_tensor *w, const buffers *b,
                              eq_error *error) {
    for (size_t row = 0; row < w->rows; row++) {
        eq_dequantize_row(backend->kernels, w, row, b->row);
        eq_dequantize_row(eq_backend_reference.kernels, w, row, b->reference_row);
        if (memcmp(b->row, b->reference_row, w->cols * sizeof(float)))
            return eq_fail(error, EQ_ERROR_VALUE, "dequantized row %zu differs", row);
    }
    return EQ_OK;
}

/* Paths add the same terms, but round differently. */
static eq_status compare_products(trial t, const buffers *b, eq_error *error) {
    for (size_t row = 0; row < t.batch; row++) {
        const float *expected = b->expected + row * (t.rows + SLACK);
        const float *actual = b->actual + row * (t.rows + SLACK);
        float largest = 0;
        for (size_t i = 0; i < t.rows; i++)
            if (__builtin_isfinite(expected[i]) && __builtin_fabsf(expected[i]) > largest)
                largest = __builtin_fabsf(expected[i]);
        for (size_t i = 0; i < t.rows + SLACK; i++) {
            const float tolerance = i < t.rows ? 1e-4f * largest : 0;
            if (actual[i] == expected[i] || __builtin_fabsf(actual[i] - expected[i]) <= tolerance ||
                (__builtin_isnan(actual[i]) && __builtin_isnan(expected[i])))
                continue;
            return eq_fail(error, EQ_ERROR_VALUE,
                           "%zu rows times %zu x %zu weights: y[%zu][%zu] is %g, not %g", t.batch,
                           t.rows, t.cols, row, i, (double)actual[i], (double)expected[i]);
        }
    }
    return EQ_OK;
}

static eq_status multiply(const eq_backend *backend, const eq_tensor *w, trial t, const buffers *b,
                          int threads, float *y, eq_error *error) {
    const size_t stride = t.rows + SLACK;
    const eq_matmul_args args = {
        t.batch, t.cols, b->x, t.cols + SLACK, y, stride, t.addend ? b->addend : NULL, t.rows};
    memset(y, 0x55, t.batch * stride * sizeof(float));
    return eq_matmul_on(backend, w, &args, threads, error);
}

static eq_status compare(const eq_backend *backend, const eq_tensor *w, trial t, const buffers *b,
                         eq_error *error) {
    EQ_TRY(multiply(&eq_backend_reference, w, t, b, 1, b->expected, error));
    if (backend != &eq_backend_reference) {
        EQ_TRY(compare_rows(backend, w, b, error));
        EQ_TRY(multiply(backend, w, t, b, 3, b->actual, error));
        return compare_products(t, b, error);
    }
    /* The reference's turn checks what all paths share: packing and the thread pool. */
    const size_t size = t.rows * eq_row_bytes(eq_format_of(w->type), t.cols);
    EQ_TRY(eq_tensor_blocks(w, b->restored, size, 2, error));
    if (memcmp(b->blocks, b->restored, size))
        return eq_fail(error, EQ_ERROR_VALUE, "a tensor does not give its blocks back");
    EQ_TRY(multiply(backend, w, t, b, 3, b->actual, error));
    if (memcmp(b->expected, b->actual, t.batch * (t.rows + SLACK) * sizeof(float)))
        return eq_fail(error, EQ_ERROR_VALUE, "the result depends on the thread count");
    return EQ_OK;
}

static eq_status run_trial(const eq_backend *backend, const eq_format *f, trial t,
                           eq_error *error) {
    t.cols = eq_ceil_div(t.cols, f->block) * f->block;
    const size_t size = t.rows * eq_row_bytes(f, t.cols);
    const size_t inputs = t.batch * (t.cols + SLACK), outputs = t.batch * (t.rows + SLACK);
    buffers b;
    b.x = eq_os_allocate((inputs + 3 * outputs + 2 * t.cols) * sizeof(float) + 2 * size);
    if (!b.x) return eq_fail(error, EQ_ERROR_MEMORY, "no memory for the test data");
    b.addend = b.x + inputs;
    b.expected = b.addend + outputs;
    b.actual = b.expected + outputs;
    b.row = b.actual + outputs;
    b.reference_row = b.row + t.cols;
    b.blocks = (uint8_t *)(b.reference_row + t.cols);
    b.restored = b.blocks + size;

    uint32_t seed = (uint32_t)(t.batch + size);
    eq_tensor *w;
    fill_weights(f, t, &seed, b.blocks);
    fill_activations(t, &seed, b.x);
    eq_sample_floats(&seed, b.addend, outputs);
    eq_status status = eq_tensor_create(f->type, b.blocks, size, t.rows, t.cols, 2, &w, error);
    if (status == EQ_OK) status = compare(backend, w, t, &b, error);
    eq_tensor_free(w);
    eq_os_free(b.x);
    return status;
}

eq_status eq_check_against_reference(const eq_backend *backend, const eq_format *f, bool full,
                                     eq_error *error) {
    for (size_t i = 0; i < EQ_COUNT(quick_trials); i++)
        EQ_TRY(run_trial(backend, f, quick_trials[i], error));
    for (size_t i = 0; full && i < EQ_COUNT(full_trials); i++)
        EQ_TRY(run_trial(backend, f, full_trials[i], error));
    return EQ_OK;
}
