/* The calls on a tensor that involve a back end: for its memory, or for its kernels. */
#include "core/tensor.h"

#include "backend/backend.h"
#include "core/error.h"
#include "core/pool.h"
#include "core/shape.h"
#include "os/os.h"

eq_status eq_tensor_create(eq_type type, const void *blocks, size_t size, size_t rows, size_t cols,
                           int threads, eq_tensor **tensor, eq_error *error) {
    EQ_TRY(eq_check_pointer("tensor", tensor, 1, 1, error));
    *tensor = NULL;
    EQ_TRY(eq_check_blocks(type, blocks, size, rows, cols, error));
    EQ_TRY(eq_resolve_threads(&threads, error));

    const eq_tensor layout = eq_tensor_layout(type, rows, cols);
    const size_t bytes = EQ_TENSOR_RECORD + layout.memory;
    const eq_tensor_allocator *device = NULL;
    void *shared = NULL;
    if (!eq_is_float(eq_format_of(type)))
        for (size_t i = 0; eq_backends[i] && !shared; i++)
            if ((device = eq_backends[i]->allocator))
                EQ_TRY(device->allocate(bytes, &shared, error));
    void *memory = shared ? shared : eq_os_allocate(bytes);
    if (!memory)
        return eq_fail(error, EQ_ERROR_MEMORY, "no memory for a tensor of %zu bytes",
                       layout.memory);
    *tensor = eq_tensor_fill(memory, &layout, blocks, threads);
    if (shared) device->written(shared, bytes);
    return EQ_OK;
}

void eq_tensor_free(eq_tensor *tensor) {
    for (size_t i = 0; eq_backends[i]; i++)
        if (eq_backends[i]->allocator && eq_backends[i]->allocator->free(tensor)) return;
    eq_os_free(tensor);
}

eq_status eq_dequantize(const eq_tensor *w, size_t first_row, size_t rows, float *values,
                        int threads, eq_error *error) {
    const eq_backend *backend;
    EQ_TRY(eq_check_pointer("tensor", w, 1, 1, error));
    if (first_row > w->rows || rows > w->rows - first_row)
        return eq_fail(error, EQ_ERROR_INDEX, "%zu rows from row %zu do not fit in %zu rows", rows,
                       first_row, w->rows);
    EQ_TRY(eq_check_pointer("values", values, rows * w->cols, sizeof(float), error));
    EQ_TRY(eq_resolve_threads(&threads, error));
    EQ_TRY(eq_active_backend(&backend, error));
    eq_dequantize_with(backend->kernels, w, first_row, rows, values, threads);
    return EQ_OK;
}
