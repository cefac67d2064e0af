/* Checks a matmul's arguments, and hands it to the back end in use. */
#include "backend/backend.h"
#include "core/error.h"
#include "core/pool.h"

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
    const eq_backend *backend;
    EQ_TRY(eq_check_pointer("w", w, 1, 1, error));
    EQ_TRY(eq_check_pointer("args", args, 1, 1, error));
    EQ_TRY(check_args(w, args, error));
    EQ_TRY(eq_resolve_threads(&threads, error));
    EQ_TRY(eq_active_backend(&backend, error));
    return eq_matmul_on(backend, w, args, threads, error);
}
